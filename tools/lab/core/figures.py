# SPDX-License-Identifier: GPL-2.0
"""The results file: the one home of the figures that the docs quote.

It is a list of tables, each under a line such as "[accuracy mipsel]".  A run
replaces only the rows that it measured, and each row ends with its commit.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from lab.core import cache, process
from lab.core.errors import LabError, one_of
from lab.core.settings import Settings

NAME = 'Documentation/manual/results.txt'
FILE = cache.CHECKOUT / NAME
PREAMBLE = '''\
SPDX-License-Identifier: GPL-2.0

The commands that measure write this file; the manual says how they do it.
A "+" after a commit means that the checkout had changes on top of it.
'''
# With any of these, a run measures something else than the manual describes.
UNUSUAL = ('ABI', 'APPEND', 'CLANG', 'CPUS', 'CROSS_COMPILE', 'DEBUG_FILES',
           'FLAGS', 'ICOUNT', 'LINUX', 'LINUX_VERSION', 'METHODS', 'SAMPLES',
           'SKIP', 'STOCK', 'VARIANT')


@dataclass
class Table:
    """No cell is empty, or holds "[" or two spaces in a row."""
    heads: list[str]            # the first is that of the rows' names
    rows: dict[str, list[str]] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [self.heads, *([name, *cells]
                               for name, cells in self.rows.items())]
        first, *widths = (max(map(len, column)) for column in zip(*lines))
        return '\n'.join(
            '  '.join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in lines)

    def part(self, rows: Sequence[str], heads: Sequence[str]) -> 'Table':
        columns = [self.heads.index(one_of('column', head, self.heads)) - 1
                   for head in heads]
        return Table([self.heads[0], *heads], {
            name: [self.rows[one_of('row', name, self.rows)][at]
                   for at in columns] for name in rows})


def read(path: Path = FILE) -> dict[str, Table]:
    tables = {}
    for title, text in re.findall(r'^\[(.+)\]\n((?:.+\n)+)', path.read_text(),
                                  re.M):
        heads, *rows = (re.split(' {2,}', line) for line in text.splitlines())
        if any(len(row) != len(heads) for row in rows):
            raise LabError(f'{path}: a row of [{title}] lacks a cell')
        tables[title] = Table(heads, {name: cells for name, *cells in rows})
    return tables


def merge(path: Path, title: str, table: Table, commit: str) -> None:
    tables, heads = read(path), [*table.heads, 'commit']
    if title not in tables or tables[title].heads != heads:
        tables[title] = Table(heads)
    tables[title].rows |= {name: [*cells, commit]
                           for name, cells in table.rows.items()}
    cache.update(path, '\n'.join([
        PREAMBLE, *(f'[{name}]\n{tables[name]}\n' for name in sorted(tables)),
        '[end]\n']).encode())


def commit() -> str:
    """Ask before measuring.  Outside a git checkout there is none."""
    if not (cache.CHECKOUT / '.git').exists():
        return ''
    head = process.output(['git', 'rev-parse', '--short=7', 'HEAD'],
                          cwd=cache.CHECKOUT).strip()
    changed = process.output(
        ['git', 'status', '--porcelain', '--', '.', f':!{NAME}'],
        cwd=cache.CHECKOUT)
    return head + '+' * bool(changed)


def record(settings: Settings, title: str, table: Table, commit: str) -> None:
    """Put a table's rows in the file, if they were measured as usual."""
    if commit and table.rows and not any(map(settings.get, UNUSUAL)):
        with cache.lock(cache.private() / 'results'):
            merge(FILE, title, table, commit)
        process.say(f'Updated [{title}] in {FILE}')
