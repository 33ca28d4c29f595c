# SPDX-License-Identifier: GPL-2.0
"""The files in patches/VERSION/: reading and writing their format."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import cache, process
from .errors import LabError

SERIES_HEADER = ('# One patch a line, in order. '
                 'A "[name]" line starts a set that is mailed alone.\n')


@dataclass(frozen=True)
class Patch:
    name: str                   # as the series file spells it
    group: str                  # the set that it is mailed in
    message: str                # subject, blank line, body
    new_files: tuple[str, ...]
    diff: str

    @property
    def subject(self) -> str:
        return self.message.partition('\n')[0]

    @property
    def changed_files(self) -> list[str]:
        return files_in(self.diff)

    def text(self) -> str:
        new = ''.join(f'New: {path}\n' for path in self.new_files)
        gap = '\n' if new and self.diff else ''
        return f'Subject: {self.message}\n---\n{new}{gap}{self.diff}'


def files_in(diff: str) -> list[str]:
    return re.findall(r'^diff --git a/\S+ b/(\S+)$', diff, re.M)


def parse(name: str, group: str, text: str) -> Patch:
    found = re.fullmatch(r'Subject: (.*?)\n---(?:\n(.*?))?(^diff --git .*)?',
                         text, re.S | re.M)
    if not found:
        raise LabError(f'patch {name} needs a "Subject:" line first and a '
                       '"---" line after its message')
    new_files = []
    for line in filter(str.strip, (found[2] or '').splitlines()):
        if not line.startswith('New: '):
            raise LabError(f'patch {name}: expected "New:" or "diff --git", '
                           f'found "{line}"')
        new_files.append(line.removeprefix('New: ').strip())
    patch = Patch(name, group, found[1].strip(), tuple(new_files),
                  found[3] or '')
    for path in (*patch.new_files, *patch.changed_files):
        if Path(path).is_absolute() or '..' in Path(path).parts:
            raise LabError(f'patch {name}: {path} is outside the kernel tree')
    return patch


def directory(version: str) -> Path:
    return cache.CHECKOUT / 'patches' / version


def read_sets(version: str) -> dict[str, list[str]]:
    """The series file: each set's name, and its patches in order."""
    path = directory(version) / 'series'
    sets: dict[str, list[str]] = {}
    for line in map(str.strip, path.read_text().splitlines()):
        if line.startswith('['):
            sets.setdefault(line.strip('[]'), [])
        elif line and not line.startswith('#'):
            if not sets:
                raise LabError(f'{path}: {line} comes before any [set]')
            if any(line in names for names in sets.values()):
                raise LabError(f'{path}: {line} is listed twice')
            sets[next(reversed(sets))].append(line)
    return sets


def format_sets(sets: dict[str, list[str]]) -> str:
    return SERIES_HEADER + ''.join(
        f'\n[{group}]\n' + ''.join(f'{name}\n' for name in names)
        for group, names in sets.items())


def locate(version: str, name: str) -> Path:
    return directory(version) / f'{name.removesuffix(".patch")}.patch'


def load(version: str) -> list[Patch]:
    patches = []
    for group, names in read_sets(version).items():
        for name in names:
            path = locate(version, name)
            if not path.is_file():
                raise LabError(f'the series lists {path}, which is missing')
            patches.append(parse(name, group,
                                 process.decode(path.read_bytes())))
    return patches
