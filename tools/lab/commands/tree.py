# SPDX-License-Identifier: GPL-2.0
"""Make a kernel git tree with one commit for each patch; print its path."""

from .. import linux, worktree
from ..settings import Settings


def main(settings: Settings) -> None:
    path = worktree.location(settings)
    worktree.create(linux.choose(settings), path)
    print(path)
