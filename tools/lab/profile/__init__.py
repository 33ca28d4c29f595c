# SPDX-License-Identifier: GPL-2.0
"""Profiling a user's program in a guest."""
