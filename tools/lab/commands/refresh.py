# SPDX-License-Identifier: GPL-2.0
"""Write that tree's commits back to this checkout."""

from lab.core import cache
from lab.core.settings import Settings
from lab.series import worktree


def main(settings: Settings) -> None:
    changed = worktree.refresh(worktree.location(settings))
    for path in changed:
        print('wrote' if path.exists() else 'removed',
              path.relative_to(cache.CHECKOUT))
    if not changed:
        print('Nothing to bring back')
