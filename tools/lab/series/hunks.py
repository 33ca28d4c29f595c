# SPDX-License-Identifier: GPL-2.0
"""A unified diff, taken apart into files and hunks."""

import re
from dataclasses import dataclass, replace
from typing import Sequence

from lab.core.errors import LabError

DIFF_START = re.compile(r'^(?=diff --git )', re.M)
HUNK_START = re.compile(r'^(?=@@ )', re.M)
NO_NEWLINE = '\n\\ No newline at end of file\n'


@dataclass(frozen=True)
class Hunk:
    """Lines keep their ends, and have no mark in the first column."""
    line: int                   # where "old" began for its author, from 0
    heading: str                # what follows the second "@@"
    before: tuple[str, ...]     # context
    old: tuple[str, ...]        # from the first change to the last
    new: tuple[str, ...]
    after: tuple[str, ...]

    def undone(self) -> 'Hunk':
        return replace(self, old=self.new, new=self.old)

    def changes(self, text: str) -> bool:
        """Whether it adds or removes this line, however that is indented."""
        return [line.strip() for line in self.old].count(text) != \
            [line.strip() for line in self.new].count(text)


@dataclass(frozen=True)
class FileDiff:
    path: str
    header: str
    body: str

    @property
    def edits_text(self) -> bool:
        """Rather than making, deleting or renaming a file, or a binary one."""
        return bool(self.body) and self.header.endswith(
            f'--- a/{self.path}\n+++ b/{self.path}\n')


def split_lines(text: str) -> list[str]:
    """str.splitlines() would also split at a form feed."""
    return re.findall(r'.*\n|.+', text)


def files_in(diff: str) -> list[str]:
    return re.findall(r'^diff --git a/\S+ b/(\S+)$', diff, re.M)


def by_file(diff: str) -> list[FileDiff]:
    found = []
    for text in DIFF_START.split(diff)[1:]:
        header, *body = HUNK_START.split(text)
        found.append(FileDiff(files_in(header)[0], header, ''.join(body)))
    return found


def parse(body: str) -> list[Hunk]:
    return [_parse_hunk(text) for text in HUNK_START.split(body)[1:]]


def _parse_hunk(text: str) -> Hunk:
    first, _, rest = text.rstrip('\n').partition('\n')
    # An editor may have taken the space off an empty line of context.
    lines = [re.sub(r'^\n', ' \n', line).replace(NO_NEWLINE, '')
             for line in re.findall(r'.*\n(?:\\ .*\n)?', f'{rest}\n')]
    head = re.fullmatch(r'@@ -(\d+)\S* \+\S+ @@ ?(.*)', first)
    changed = [at for at, line in enumerate(lines) if line[0] != ' ']
    if not head or not changed or any(line[0] not in ' +-' for line in lines):
        raise LabError(f'the hunk "{first}" is damaged')
    start, end = changed[0], changed[-1] + 1

    def side(part: list[str], without: str = '') -> tuple[str, ...]:
        return tuple(line[1:] for line in part if line[0] != without)

    return Hunk(int(head[1]) - 1 + start, head[2], side(lines[:start]),
                side(lines[start:end], '+'), side(lines[start:end], '-'),
                side(lines[end:]))


def marked(mark: str, lines: Sequence[str]) -> str:
    return ''.join(mark + line + NO_NEWLINE * (not line.endswith('\n'))
                   for line in lines)


def without_context(hunks: Sequence[Hunk]) -> str:
    """For "git apply --unidiff-zero": each goes exactly at its line."""
    text, growth = '', 0
    for hunk in sorted(hunks, key=lambda hunk: hunk.line):
        old, new = len(hunk.old), len(hunk.new)
        text += (f'@@ -{hunk.line + bool(old)},{old} '
                 f'+{hunk.line + growth + bool(new)},{new} @@\n'
                 + marked('-', hunk.old) + marked('+', hunk.new))
        growth += new - old
    return text
