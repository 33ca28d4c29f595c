# SPDX-License-Identifier: GPL-2.0
"""Make a kernel git tree with one commit for each patch; print its path."""

from lab.core.settings import Settings
from lab.series import linux, worktree


def main(settings: Settings) -> None:
    path = worktree.location(settings)
    worktree.create(linux.choose(settings), path)
    print(path)
