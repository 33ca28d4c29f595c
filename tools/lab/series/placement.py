# SPDX-License-Identifier: GPL-2.0
"""Finding a hunk's place in a file that has changed since it was written.

patch and "git apply" take the nearest place that fits, which may be the wrong
one.  Here a hunk has one place or none.
"""

import re
from dataclasses import dataclass
from typing import Iterator, Sequence

from lab.series.hunks import Hunk

# The line that names a function; after a macro, its first argument does.
FUNCTION = re.compile(r'[A-Z][A-Z_\d]+\((\w+)|(?=[A-Za-z_])[^(]*?(\w+)\(')
WORD = re.compile(r'[A-Za-z]{2}')


@dataclass(frozen=True)
class Place:
    line: int                   # of the hunk's first change, from 0
    exact: bool                 # all of its context is there
    done: bool                  # the file has the change already


def _function_above(lines: Sequence[str]) -> str:
    for line in reversed(lines):
        if found := FUNCTION.match(line):
            return found[1] or found[2]
    return ''


def function_of(hunk: Hunk) -> str:
    return _function_above([hunk.heading, *hunk.before])


def _agreeing(wanted: Sequence[str], found: Sequence[str]) -> Sequence[str]:
    same = [one == other for one, other in zip(wanted, found)]
    return wanted[:[*same, False].index(False)]


def _with_words(lines: Sequence[str]) -> int:
    return sum(bool(WORD.search(line)) for line in lines)


@dataclass(frozen=True)
class _Match:
    place: Place
    above: Sequence[str]        # what is left of the context
    below: Sequence[str]
    words: int                  # lines with a word, there and in the change


class Text:
    """A file, and the hunks that one patch has for it."""

    def __init__(self, path: str, lines: list[str], hunks: Sequence[Hunk],
                 ) -> None:
        self._path = path
        self._lines = lines
        self._new_functions = {_function_above([line]) for hunk in hunks
                               for line in hunk.new if line not in hunk.old}

    def place(self, hunk: Hunk) -> Place | None:
        """Where the change goes or, if that fits better, where it is."""
        found = filter(None, (self._find(hunk, False),
                              self._find(hunk.undone(), True)))
        best = max(found, default=None, key=lambda match: (
            match.place.exact, match.words,
            len(hunk.new if match.place.done else hunk.old)))
        return best.place if best else None

    def _find(self, hunk: Hunk, done: bool) -> _Match | None:
        matches = [match for match in self._matches(hunk, done)
                   if (match.place.exact or self._is_held(hunk, match))
                   and not self._in_another_function(hunk, match.place)]
        if exact := [match for match in matches if match.place.exact]:
            matches = [match for match in exact
                       if match.place.line == hunk.line] or exact
        else:
            matches = [match for match in matches
                       if match.words > 1] or matches
            # If a list has grown between the two sides, go by the first.
            if not hunk.old and not any(self._is_code(match.place)
                                        for match in matches):
                matches = [match for match in matches
                           if _with_words(match.above)] or matches
        return matches[0] if len(matches) == 1 else None

    def _starts(self, hunk: Hunk) -> list[int]:
        """Each place that has the old lines, or a neighbour of new ones."""
        lines, old = self._lines, list(hunk.old)
        if old:
            return [at for at, line in enumerate(lines)
                    if line == old[0] and lines[at:at + len(old)] == old]
        return sorted({
            at + offset for offset, edge in ((1, hunk.before[-1:]),
                                             (0, hunk.after[:1]))
            for at, line in enumerate(lines) if line in edge
        }) if lines else [0]

    def _matches(self, hunk: Hunk, done: bool) -> Iterator[_Match]:
        for at in self._starts(hunk):
            end = at + len(hunk.old)
            above = _agreeing(hunk.before[::-1], self._lines[
                max(at - len(hunk.before), 0):at][::-1])
            below = _agreeing(hunk.after,
                              self._lines[end:end + len(hunk.after)])
            exact = len(above) + len(below) == len(hunk.before + hunk.after)
            yield _Match(Place(at, exact, done), above, below,
                         _with_words([*above, *hunk.old, *below]))

    def _is_held(self, hunk: Hunk, match: _Match) -> bool:
        """Whether the part of the context that is left is enough to go by."""
        above, below = _with_words(match.above), _with_words(match.below)
        if match.place.done and not hunk.old:
            # That lines are gone shows only in their neighbours' meeting.
            return bool(above and below)
        adds_only = not (hunk.new if match.place.done else hunk.old)
        if adds_only and self._is_code(match.place):
            # Our order against a statement that has come in may matter.
            return (bool(match.above and match.below and above + below)
                    and match.words > 1)
        return bool(above or below)

    def _is_code(self, place: Place) -> bool:
        if self._path.endswith('.S'):
            return True
        return next((line for line in reversed(self._lines[:place.line])
                     if line[0] in '{}'), '') == '{\n'

    def _in_another_function(self, hunk: Hunk, place: Place) -> bool:
        wanted = function_of(hunk)
        if not wanted or self._path.endswith('.S') or not self._is_code(place):
            return False
        found = _function_above(self._lines[:place.line])
        # The patch may have renamed it; so may the tree, if it has no such.
        return (found != wanted
                and not (place.done and found in self._new_functions)
                and any(_function_above([line]) == wanted
                        for line in self._lines if wanted in line))
