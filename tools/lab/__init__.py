# SPDX-License-Identifier: GPL-2.0
"""Builds, boots, tests and exports the patch series.  Not part of it."""
