# SPDX-License-Identifier: GPL-2.0
"""Putting the series on the user's own tree, and taking it off again."""

import contextlib
import os
import signal
from pathlib import Path
from typing import Iterator

from lab.core import process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import git, linux, mail, overlay, patch

# What was done, kept in the tree so that it can be undone later.
RECORD = '.perf-unwind.diff'
BEFORE = 'refs/perf-unwind/before'
AFTER = 'refs/perf-unwind/after'


def users_tree(settings: Settings) -> linux.Linux:
    path = settings.path('LINUX')
    if not path or not path.is_dir():
        raise LabError('give the directory of a kernel tree as LINUX=dir')
    return linux.identify(path)


def apply(tree: linux.Linux) -> str:
    patches = patch.load(tree.version)
    if overlay.is_applied(patches, tree.path):
        return f'{tree.path} already has the series; nothing was changed'
    if (tree.path / RECORD).exists():
        raise LabError(f'{tree.path} has another version of the series; run '
                       '"make unapply" first')
    if (tree.path / '.git').exists():
        _commit(tree, patches)
    else:
        with mail.commits(tree, patches, git.NOBODY) as made:
            diff = made.repository('diff-tree', '-p', '--binary',
                                   f'{made.hashes[0]}^', made.hashes[-1])
        with _changing(tree.path, [RECORD, *overlay.touched(patches)]):
            (tree.path / RECORD).write_bytes(process.encode(diff))
            overlay.apply_diff('the series', diff, tree.path)
    return (f'Applied {len(patches)} patches to {tree.path}; '
            '"make unapply" takes them off')


def unapply(tree: linux.Linux) -> str:
    repository = git.Repository(tree.path)
    if (tree.path / RECORD).exists():
        diff = process.decode((tree.path / RECORD).read_bytes())
        with _changing(tree.path, [RECORD, *patch.files_in(diff)]):
            overlay.apply_diff('the undoing', diff, tree.path, reverse=True)
            (tree.path / RECORD).unlink()
    elif (tree.path / '.git').exists() and repository.resolve(AFTER):
        repository.require_settled(untracked=False)
        if repository.resolve('HEAD') != repository.resolve(AFTER):
            raise LabError(f'{tree.path} has moved on since "make apply"; '
                           f'use "git revert {BEFORE}..{AFTER}"')
        repository('reset', '-q', '--keep', BEFORE)
        for name in (BEFORE, AFTER):
            repository('update-ref', '-d', name)
    else:
        return f'"make apply" has not changed {tree.path}; nothing to undo'
    return f'Took the series off {tree.path}'


def _commit(tree: linux.Linux, patches: list[patch.Patch]) -> None:
    repository = git.Repository(tree.path)
    repository.require_settled(untracked=False)
    start, author = repository.resolve('HEAD'), repository.require_identity()
    if not start:
        raise LabError(f'{tree.path} is a git repository with no commit')
    tip = repository.commit_series(start, tree.path, patches, author)[-1]
    with _changing(tree.path, overlay.touched(patches)):
        repository('merge', '-q', '--ff-only', tip)
    repository('update-ref', BEFORE, start)
    repository('update-ref', AFTER, tip)


@contextlib.contextmanager
def _changing(tree: Path, paths: list[str]) -> Iterator[None]:
    """Let the block change these files wholly or not at all."""
    for path in paths:
        parent = next(each for each in (tree / path).parents if each.exists())
        if not os.access(parent, os.W_OK):
            raise LabError(f'{parent} is not writable; nothing was changed')
    saved = {tree / path: (tree / path).read_bytes()
             for path in paths if (tree / path).exists()}
    mask = signal.pthread_sigmask(
        signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    except (LabError, OSError):
        for file in (tree / path for path in paths):
            if file not in saved:
                file.unlink(missing_ok=True)
            elif not file.exists() or file.read_bytes() != saved[file]:
                file.write_bytes(saved[file])
        raise
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
