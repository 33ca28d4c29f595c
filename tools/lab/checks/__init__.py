# SPDX-License-Identifier: GPL-2.0
"""The lints and tests, and counting their results."""
