# SPDX-License-Identifier: GPL-2.0
"""The table that "make compare" prints, and the limits that it is held to."""

from dataclasses import dataclass, field
from typing import Iterator

from lab.core.figures import Table
from lab.core.target import Target
from lab.measure import limits
from lab.measure.limits import Figure, Finding
from lab.measure.oracle import Score

# The heading of each method's column.
COLUMNS = {'stock': 'stock kernel', 'off': 'stock walker',
           'patched': 'patched', 'dwarf': 'dwarf'}
# In per cent.
MAX_NOT_EXACT = 0.5
# Rows that have stacks of their own, or code that is generated or patched.
MAX_NOT_EXACT_IN_RUNTIME = 1.0
RUNTIMES = {'go', 'java', 'node', 'luajit', 'kernel'}
MAX_WRONG = 0.1
MAX_NO_TRUTH = 2.0
FAULTS_SHOWN = 12


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0


def _shares(score: Score | None) -> str:
    if not score or not score.judged:
        return '-'
    return '/'.join(f'{round(_percent(count, score.judged), 2):g}'
                    for count in (score.exact, score.cut, score.wrong))


@dataclass
class Row:
    judge: str
    spread: float = 0
    scores: dict[str, Score] = field(default_factory=dict)  # by method

    def figures(self, name: str) -> Iterator[Figure]:
        if not (score := self.scores.get('patched')):
            return
        for what, part, whole, limit in (
                ('not exact', score.cut + score.wrong, score.judged,
                 MAX_NOT_EXACT_IN_RUNTIME if RUNTIMES & set(name.split())
                 else MAX_NOT_EXACT),
                ('wrong', score.wrong, score.judged, MAX_WRONG),
                ('no truth', score.no_truth, score.samples, MAX_NO_TRUTH)):
            yield Figure(f'{name} {what}', _percent(part, whole), limit,
                         self.spread, whole)


@dataclass
class Comparison:
    target: Target
    build: str                  # the ABI and flags, if not the usual ones
    samples: int
    methods: list[str]
    rows: dict[str, Row] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)     # of rows with no score

    @property
    def title(self) -> str:
        return (f'{self.target.name} {self.build}'.strip() + ': exact/cut/'
                f'wrong, in per cent of {self.samples} samples a row')

    def table(self) -> Table:
        methods = self.methods
        table = Table(['row', 'judge', *(COLUMNS[each] for each in methods),
                       'no truth', 'bytes'])
        for name, row in self.rows.items():
            if row.scores:
                main = row.scores.get('patched', [*row.scores.values()][0])
                table.rows[name] = [
                    row.judge,
                    *(_shares(row.scores.get(each)) for each in methods),
                    f'{_percent(main.no_truth, main.samples):.2f}',
                    str(main.bytes)]
        return table

    def faults(self) -> str:
        return ''.join(
            f'{name}: {count:4} {fault}\n'
            for name, row in self.rows.items() if 'patched' in row.scores
            for kind in ('wrong', 'cut', 'no-truth')
            for fault, count in [
                entry for entry in row.scores['patched'].faults.most_common()
                if entry[0].startswith(kind)][:FAULTS_SHOWN])

    def findings(self) -> list[Finding]:
        return [limits.hold(figure, self.target.expected_failures)
                for name, row in self.rows.items()
                for figure in row.figures(f'{self.build} {name}'.strip())]
