# SPDX-License-Identifier: GPL-2.0
"""Write that tree's commits back to this checkout."""

from .. import cache, worktree
from ..settings import Settings


def main(settings: Settings) -> None:
    changed = worktree.refresh(worktree.location(settings))
    for path in changed:
        print('wrote' if path.exists() else 'removed',
              path.relative_to(cache.CHECKOUT))
    if not changed:
        print('Nothing to bring back')
