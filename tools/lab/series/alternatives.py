# SPDX-License-Identifier: GPL-2.0
"""Other forms of a hunk, for trees in which its own lines differ.

The tree's text chooses among them, and never its version.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from lab.core import cache, process
from lab.core.errors import LabError
from lab.series import hunks
from lab.series.hunks import Hunk

DIRECTORY = cache.CHECKOUT / 'patches' / 'alternatives'


@dataclass(frozen=True)
class Alternative:
    path: str
    line: str                   # that the original adds or removes
    why: str
    body: str                   # hunks; with none, the original is left out

    def stands_for(self, path: str, original: Hunk) -> bool:
        return path == self.path and original.changes(self.line)

    def hunks(self, original: Hunk) -> list[Hunk]:
        """A line "=" stands for the original's new lines."""
        return hunks.parse(self.body.replace(
            '\n=\n', '\n' + hunks.marked('+', original.new)))


def location(patch_name: str) -> Path:
    return DIRECTORY / patch_name


def read(patch_name: str) -> list[Alternative]:
    path, result = location(patch_name), []
    text = process.decode(path.read_bytes()) if path.exists() else ''
    for block in filter(str.strip, re.split(r'(?m)^(?=Instead: )', text)):
        found = re.fullmatch(
            r'Instead: (\S+): ([^\n]+)\nWhy: (.+?)(^@@ .*)?', block,
            re.S | re.M)
        if not found:
            raise LabError(f'{path}: each part needs an "Instead: file: line" '
                           'and a "Why:" line')
        result.append(Alternative(found[1], found[2].strip(),
                                  ' '.join(found[3].split()), found[4] or ''))
    return result
