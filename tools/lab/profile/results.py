# SPDX-License-Identifier: GPL-2.0
"""Putting what a run has recorded in OUT, without losing an earlier one."""

import shutil
from pathlib import Path

from lab.core import cache, process
from lab.core.errors import LabError
from lab.profile import report

# Marks a symfs directory as ours to replace.
STAMP = '.guest-root'
# Is there for as long as the results beside it are those of a failed run.
FAILED = '.failed'
LAST_SUCCESS = 'last-success'
# What a run makes only if it gets far enough, and so must not inherit.
DERIVED = ('perf.data', 'symfs', *report.FILES)


def is_left_by_run(directory: Path) -> bool:
    return (directory / 'symfs' / STAMP).exists()


def prepare(out: Path) -> None:
    if (out / 'symfs').exists() and not is_left_by_run(out):
        raise LabError(f'{out}/symfs is in the way; choose another OUT')
    out.mkdir(parents=True, exist_ok=True)


def publish(results: Path, out: Path, *, failed: bool) -> None:
    """A run that failed first sets aside what the last good one left."""
    names = {*DERIVED, *(path.name for path in results.iterdir())}
    with cache.lock(cache.root() / 'results' / cache.digest(str(out))):
        earlier = [out / name for name in names if (out / name).exists()]
        if failed and earlier and not (out / FAILED).exists():
            _move(earlier, out / LAST_SUCCESS)
            process.say(f'The earlier results are now in {out / LAST_SUCCESS}')
        _move(list(results.iterdir()), out)
        if failed:
            (out / FAILED).touch()
        else:
            (out / FAILED).unlink(missing_ok=True)


def _move(paths: list[Path], into: Path) -> None:
    into.mkdir(exist_ok=True)
    shutil.rmtree(into / 'symfs', ignore_errors=True)
    for name in DERIVED:
        (into / name).unlink(missing_ok=True)
    for path in paths:
        if path.is_dir() and (into / path.name).is_dir():
            shutil.copytree(path, into / path.name, dirs_exist_ok=True)
            shutil.rmtree(path)
        else:
            shutil.move(path, into / path.name)
