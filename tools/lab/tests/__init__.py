# SPDX-License-Identifier: GPL-2.0
"""Tests of tools/lab; "make host-test" runs them."""
