# SPDX-License-Identifier: GPL-2.0
"""Remove out/ and this checkout's builds; keep downloads and "make tree"."""

import shutil

from lab.core import cache
from lab.core.settings import Settings
from lab.series import worktree


def main(settings: Settings) -> None:
    trees = [worktree.location(each) for each in (settings, Settings({}))]
    for path in (cache.CHECKOUT / 'out', *cache.private().glob('[!.]*')):
        if path.is_dir() and not any(
                tree.is_relative_to(path) for tree in trees):
            with cache.lock(cache.private() / path.name):
                # Under its own name, half a directory would pass for whole.
                doomed = path.with_name(f'.{path.name}.removed')
                shutil.rmtree(doomed, ignore_errors=True)
                shutil.rmtree(path.rename(doomed))
    print(f'Downloads, stock kernels and ccache stay in {cache.root()}')
