# SPDX-License-Identifier: GPL-2.0
"""Where the functions of a program are, however it was stripped."""
