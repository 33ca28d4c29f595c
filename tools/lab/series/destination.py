# SPDX-License-Identifier: GPL-2.0
"""Replacing a directory of patches, unless that would lose the user's work."""

import contextlib
import shutil
from pathlib import Path
from typing import Iterator

from lab.core import cache
from lab.core.errors import LabError
from lab.core.settings import Settings

STAMP = '.exported'


def location(settings: Settings, command: str) -> Path:
    return settings.out if settings.get('OUT') else settings.out / command


@contextlib.contextmanager
def replacing(out: Path, command: str) -> Iterator[Path]:
    """The block fills an empty directory, whose files then go to out."""
    with cache.lock(cache.private() / 'export'), cache.scratch() as scratch:
        _require_replaceable(out, command)
        yield scratch
        (scratch / STAMP).write_text(_fingerprint(scratch))
        out.mkdir(parents=True, exist_ok=True)
        for old in out.iterdir():
            if old.is_dir():
                shutil.rmtree(old)
            else:
                old.unlink()
        for new in scratch.iterdir():
            shutil.move(new, out / new.name)


def _fingerprint(directory: Path) -> str:
    return cache.digest([(str(path.relative_to(directory)), path.read_bytes())
                         for path in sorted(directory.rglob('*'))
                         if path.is_file() and path.name != STAMP])


def _require_replaceable(out: Path, command: str) -> None:
    """Only an earlier export that nobody has edited may be overwritten."""
    if not out.exists() or not any(out.iterdir()):
        return
    stamp = out / STAMP
    if not stamp.exists() or stamp.read_text() != _fingerprint(out):
        raise LabError(f'{out} holds files that "make {command}" did not '
                       'write; remove them or choose another OUT')
