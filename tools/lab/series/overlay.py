# SPDX-License-Identifier: GPL-2.0
"""Our whole new files, and putting the series on top of a kernel's files."""

import re
import shutil
from pathlib import Path
from typing import Iterable

from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.series.patch import KCONFIG as KCONFIG, Patch, home as home

MAINTAINERS = 'MAINTAINERS'
DIRECTORIES = ('Documentation', 'arch', 'include', 'kernel', 'lib', 'mm',
               'tools')
NOT_FOR_THE_KERNEL = ('Documentation/manual/', 'tools/lab/')


class Rejected(LabError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f'{name} does not apply: {cause}')
        self.cause = cause


def belongs(path: str) -> bool:
    """Whether the checkout can hold a kernel file at its own path."""
    return (path.partition('/')[0] in DIRECTORIES
            and not path.startswith(NOT_FOR_THE_KERNEL))


def files() -> list[str]:
    """The kernel paths of all our files, in a patch or not yet."""
    found = [str(path.relative_to(cache.CHECKOUT))
             for name in DIRECTORIES
             for path in (cache.CHECKOUT / name).rglob('*')
             if path.is_file() and '__pycache__' not in path.parts]
    return sorted([*filter(belongs, found), *(
        path for path in (KCONFIG, MAINTAINERS) if home(path).exists())])


def touched(patches: Iterable[Patch]) -> list[str]:
    return sorted({path for patch in patches
                   for path in (*patch.changed_files, *patch.new_files)})


def copy_files(paths: Iterable[str], source: Path, into: Path) -> None:
    """Copy those of the files that exist."""
    for path in paths:
        if (source / path).is_file():
            (into / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / path, into / path)


def read_files(paths: Iterable[str], tree: Path) -> dict[str, bytes]:
    return {path: (tree / path).read_bytes()
            for path in paths if (tree / path).is_file()}


def apply_diff(name: str, diff: str, tree: Path, *, reverse: bool = False,
               by_line: bool = False) -> None:
    """With by_line, the hunks have no context."""
    if not diff:
        return
    apt.install(['git'])
    # No repository: one around the directory would shift the paths.
    done = process.attempt(
        ['git', 'apply', '--whitespace=nowarn', *['-R'] * reverse,
         *['--unidiff-zero'] * by_line],
        cwd=tree, stdin=diff, env={'GIT_DIR': '/dev/null'})
    if done.returncode:
        raise Rejected(name, done.stderr.partition('\n')[0].removeprefix(
            'error: '))


def apply(patch: Patch, tree: Path) -> None:
    """Apply a patch that fit.py has fitted to these files."""
    apply_diff(patch.name, patch.diff, tree, by_line=True)
    for path in patch.new_files:
        if path != MAINTAINERS and (tree / path).exists():
            raise Rejected(patch.name, f'{path} already exists')
        install(path, patch.content(path), tree)


def is_installed(patch: Patch, path: str, tree: Path) -> bool:
    if not (tree / path).is_file():
        return False
    ours, theirs = patch.content(path), (tree / path).read_bytes()
    return ours in theirs if path == MAINTAINERS else ours == theirs


def install(path: str, data: bytes, tree: Path) -> None:
    if path == MAINTAINERS:
        data = _with_entry((tree / path).read_bytes(), data)
    # A check's planted file has no home.
    cache.update(tree / path, data,
                 home(path).exists() and cache.is_executable(home(path)))


def _with_entry(maintainers: bytes, entry: bytes) -> bytes:
    """Insert before the first entry, of its initial, that sorts after it."""
    title = entry.partition(b'\n')[0].upper()
    at = len(maintainers)
    for other in re.finditer(rb'(?<=\n\n)(.+)\n[A-Z]:\t', maintainers):
        name = other[1].upper()
        if name == b'THE REST' or (name[:2] == title[:2] and name > title):
            at = other.start()
            break
    return maintainers[:at] + entry + b'\n' + maintainers[at:]


def _entry_pattern() -> re.Pattern[bytes]:
    title = home(MAINTAINERS).read_bytes().partition(b'\n')[0]
    return re.compile(rb'^(%s\n(?:.+\n)+)\n' % re.escape(title), re.M)


def our_entry(maintainers: bytes) -> bytes:
    """Our entry, cut out of the kernel's MAINTAINERS."""
    found = _entry_pattern().search(maintainers)
    if not found:
        raise LabError('our entry is missing from MAINTAINERS')
    return found[1]


def without_entry(maintainers: bytes) -> bytes:
    return _entry_pattern().sub(b'', maintainers)
