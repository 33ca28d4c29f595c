# SPDX-License-Identifier: GPL-2.0
"""Where things are kept between runs, and how to change them safely."""

import contextlib
import fcntl
import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Callable, Iterator

from lab.core.errors import LabError
from lab.core.process import say

LAB = Path(__file__).resolve().parent.parent
CHECKOUT = LAB.parent.parent


def root() -> Path:
    """The cache that all checkouts share."""
    home = os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache'
    path = Path(os.environ.get('CACHE') or Path(home, 'perf-unwind'))
    path = path.expanduser().resolve()
    if not re.fullmatch(r'[\w/.+@-]+', str(path)):
        raise LabError(f'Kbuild cannot build under "{path}": set CACHE to a '
                       'path without spaces or punctuation')
    return path


def digest(*parts: object) -> str:
    """A short name for a cache entry made from these inputs."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def private() -> Path:
    """The part of the cache that belongs to this checkout."""
    return root() / 'checkouts' / digest(str(CHECKOUT))


@contextlib.contextmanager
def lock(path: Path) -> Iterator[None]:
    """Keep other runs away from a path.  Not re-entrant."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_name(f'.{path.name}.lock'), 'w') as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f'Waiting for another run that is using {path}')
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def entry(path: Path, fill: Callable[[Path], object]) -> Path:
    """A directory made once by fill(empty_dir): whole, or not there."""
    if path.exists():
        return path
    with lock(path):
        if not path.exists():
            partial = path.with_name(f'.{path.name}.partial')
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(path)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return path


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A temporary directory on the cache's file system."""
    parent = root() / 'tmp'
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as name:
        yield Path(name)


def update(path: Path, data: bytes, executable: bool = False) -> bool:
    """Replace a file if it differs; never write through a hard link."""
    if (path.is_file() and path.read_bytes() == data
            and is_executable(path) == executable):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f'.{path.name}.{os.getpid()}')
    partial.write_bytes(data)
    partial.chmod(0o755 if executable else 0o644)
    partial.replace(path)
    return True


def is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o100)
