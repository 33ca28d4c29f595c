# SPDX-License-Identifier: GPL-2.0
"""Putting the series on the user's own tree, and taking it off again."""

import contextlib
import os
import signal
from pathlib import Path
from typing import Iterator, Sequence

from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import fit, git, hunks, linux, overlay
from lab.series.patch import Patch

# What was done, kept in the tree so that any later version can undo it.
RECORD = '.perf-unwind.diff'
BEFORE = 'refs/perf-unwind/before'
AFTER = 'refs/perf-unwind/after'


def users_tree(settings: Settings) -> linux.Linux:
    path = settings.existing_path('LINUX')
    if not path or not path.is_dir():
        raise LabError('give the directory of a kernel tree as LINUX=dir')
    return linux.choose(settings, copy=False)


def apply(tree: Path, patches: Sequence[Patch]) -> str:
    """In place of whatever an earlier "make apply" put there."""
    earlier = _earlier_diff(tree)
    paths = sorted({*overlay.touched(patches), *hunks.files_in(earlier)})
    with cache.scratch() as base, cache.scratch() as result:
        overlay.copy_files(paths, tree, base)
        _undo(earlier, base, tree)
        overlay.copy_files(paths, base, result)
        if _is_under_later_commits(tree) and not fit.has_all(patches, tree):
            raise _moved_on(tree)
        fitted = fit.apply(patches, result)
        if overlay.read_files(paths, result) == \
                overlay.read_files(paths, tree):
            return f'{tree} already has the series; nothing was changed'
        fitted.tell()
        if _is_git(tree):
            _commit(tree, base, fitted.patches, paths, bool(earlier))
        else:
            diff = _diff(base, fitted.patches)
            with _changing(tree, [RECORD, *paths]):
                _undo(earlier, tree, tree)
                (tree / RECORD).write_bytes(process.encode(diff))
                overlay.apply_diff('the series', diff, tree)
    return (f'Applied {len(fitted.patches)} patches to {tree}'
            + ', in place of the earlier ones' * bool(earlier)
            + '; "make unapply" takes them off')


def unapply(tree: Path) -> str:
    repository = git.Repository(tree)
    if (tree / RECORD).exists():
        diff = _earlier_diff(tree)
        with _changing(tree, [RECORD, *hunks.files_in(diff)]):
            _undo(diff, tree, tree)
            (tree / RECORD).unlink()
    elif _is_git(tree) and repository.resolve(AFTER):
        repository.require_settled(untracked=False)
        if repository.resolve('HEAD') != repository.resolve(AFTER):
            raise _moved_on(tree)
        repository('reset', '-q', '--keep', BEFORE)
        for name in (BEFORE, AFTER):
            repository('update-ref', '-d', name)
    else:
        return f'"make apply" has not changed {tree}; nothing to undo'
    return f'Took the series off {tree}'


def _is_git(tree: Path) -> bool:
    """A plain tree that went into git later still goes by its record."""
    return (tree / '.git').exists() and not (tree / RECORD).exists()


def _earlier_diff(tree: Path) -> str:
    """What "make apply" did, if that can be taken back."""
    if (tree / RECORD).exists():
        return process.decode((tree / RECORD).read_bytes())
    repository = git.Repository(tree)
    if _is_git(tree) and (after := repository.resolve(AFTER)) \
            and after == repository.resolve('HEAD'):
        return repository.diff(BEFORE, AFTER)
    return ''


def _is_under_later_commits(tree: Path) -> bool:
    repository = git.Repository(tree)
    return (_is_git(tree) and (tree / overlay.KCONFIG).exists()
            and repository.resolve(AFTER) not in (
                '', repository.resolve('HEAD')))


def _moved_on(tree: Path) -> LabError:
    return LabError(f'{tree} has moved on since "make apply"; take the series '
                    f'off with "git revert {BEFORE}..{AFTER}"')


def _undo(diff: str, files: Path, tree: Path) -> None:
    try:
        overlay.apply_diff('the undoing', diff, files, reverse=True)
    except overlay.Rejected as error:
        raise LabError(
            f'{tree} has been edited since "make apply" ({error.cause}); '
            'nothing was changed. Take that edit back first') from error


def _diff(base: Path, patches: Sequence[Patch]) -> str:
    with cache.scratch() as scratch:
        repository = git.create(scratch)
        start = repository.commit_files(base, overlay.touched(patches))
        return repository.diff(start, [start, *repository.commit_series(
            start, base, patches, git.NOBODY)][-1])


def _commit(tree: Path, base: Path, patches: Sequence[Patch],
            paths: list[str], replacing: bool) -> None:
    repository = git.Repository(tree)
    repository.require_settled(untracked=False)
    start = repository.resolve(BEFORE if replacing else 'HEAD')
    author = repository.require_identity()
    if not start:
        raise LabError(f'{tree} is a git repository with no commit')
    tip = [start, *repository.commit_series(start, base, patches, author)][-1]
    with _changing(tree, paths):
        repository('reset', '-q', '--keep', tip)
        repository('update-ref', '--stdin',
                   stdin=f'update {BEFORE} {start}\nupdate {AFTER} {tip}\n')


@contextlib.contextmanager
def _changing(tree: Path, paths: list[str]) -> Iterator[None]:
    """Let the block change these files wholly or not at all."""
    for path in paths:
        parent = next(each for each in (tree / path).parents if each.exists())
        if not os.access(parent, os.W_OK):
            raise LabError(f'{parent} is not writable; nothing was changed')
    saved = {path: (data, cache.is_executable(tree / path))
             for path, data in overlay.read_files(paths, tree).items()}
    mask = signal.pthread_sigmask(
        signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    except (LabError, OSError):
        for path in paths:
            if path in saved:
                cache.update(tree / path, *saved[path])
            else:
                (tree / path).unlink(missing_ok=True)
        raise
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
