# SPDX-License-Identifier: GPL-2.0
"""Real programs, sampled on the host itself."""
