# SPDX-License-Identifier: GPL-2.0
"""The patches, the source that they go on, and the ways in and out."""
