# SPDX-License-Identifier: GPL-2.0
"""The failure that a user is meant to read."""

import difflib
import re
from typing import Collection, Sequence


class LabError(Exception):
    """Its first line names the cause; a log's tail may follow."""


def one_of(variable: str, word: str, known: Collection[str]) -> str:
    if word not in known:
        raise LabError(f'{variable}: unknown "{word}"; choose from: '
                       + ' '.join(known))
    return word


def nearest(word: str, known: Collection[str]) -> str:
    return difflib.get_close_matches(word, known, 1, cutoff=0)[0]


def listed(words: Sequence[str]) -> str:
    """As in a sentence: a, b and c."""
    return ' and '.join(filter(None, (', '.join(words[:-1]), words[-1])))


def tail(text: str, count: int = 25) -> str:
    """The last lines of a log, indented to go under an error."""
    return ''.join(f'\n  | {line}' for line in text.splitlines()[-count:])


def from_first_error(text: str, count: int) -> str:
    """Like tail(), but a parallel build may go on long after its error."""
    lines = text.splitlines()
    first = next((at for at, line in enumerate(lines) if re.search(
        r'\b[Ee]rror: |undefined reference', line)), len(lines))
    return tail('\n'.join(lines[:first + count - 3]), count)
