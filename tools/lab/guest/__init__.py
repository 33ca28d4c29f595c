# SPDX-License-Identifier: GPL-2.0
"""Booting a kernel in QEMU, and running jobs there."""
