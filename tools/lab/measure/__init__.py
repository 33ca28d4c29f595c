# SPDX-License-Identifier: GPL-2.0
"""How right the chains are, and what they cost."""
