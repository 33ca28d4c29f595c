# SPDX-License-Identifier: GPL-2.0
"""Compilers, and the kernels, programs and roots that a guest runs."""
