# SPDX-License-Identifier: GPL-2.0
"""What everything else uses: the cache, processes, settings and targets."""
