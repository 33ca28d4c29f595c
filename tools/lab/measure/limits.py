# SPDX-License-Identifier: GPL-2.0
"""Holding measured figures against their limits.

A figure that is over its limit today is listed in its target's file:

    [expected_failures]
    "router cut" = { figure = 71.5, why = "each child starts cold" }

It then fails if it gets worse than that, and once it is within its limit.
"""

import enum
import math
from dataclasses import dataclass
from typing import Iterable, Mapping

from lab.core.errors import LabError
from lab.core.target import ExpectedFailure

# How many standard errors two runs' shares may differ by.
SHARE_ERRORS = 4


class Verdict(enum.Enum):
    MET = 'met'
    EXPECTED = 'expected failure'
    MISSED = 'MISSED'
    WORSE = 'WORSE'
    MENDED = 'MENDED'

    @property
    def fails(self) -> bool:
        return self not in (Verdict.MET, Verdict.EXPECTED)


@dataclass(frozen=True)
class Figure:
    """Larger is worse.  Noise excuses nothing but a listed figure."""
    name: str
    value: float
    limit: float
    spread: float = 0           # the part of it by which runs may differ
    samples: int = 0            # if it is a share of so many, in per cent
    jitter: float = 0           # what runs differ by, however small it is

    def noise(self, around: float) -> float:
        if not self.samples:
            return self.spread * abs(around) + self.jitter
        share = min(max(around / 100, 1 / self.samples), 1 - 1 / self.samples)
        return self.spread * around + 100 * SHARE_ERRORS * math.sqrt(
            share * (1 - share) / self.samples)


@dataclass(frozen=True)
class Finding:
    figure: Figure
    verdict: Verdict
    listed: ExpectedFailure | None

    def __str__(self) -> str:
        figure = self.figure
        text = (f'{self.verdict.value} {figure.name}: {number(figure.value)}, '
                f'for a limit of {number(figure.limit)}')
        if self.verdict is Verdict.MENDED:
            return f"{text}; take it out of the target's expected_failures"
        if self.listed:
            return (f'{text}; listed as {number(self.listed.figure)}: '
                    f'{self.listed.why}')
        return text


def number(value: float) -> str:
    return f'{value:,.0f}' if abs(value) >= 1000 else f'{round(value, 3):g}'


def hold(figure: Figure, expected: Mapping[str, ExpectedFailure]) -> Finding:
    listed = expected.get(figure.name)
    if not listed:
        verdict = Verdict.MET if figure.value <= figure.limit \
            else Verdict.MISSED
    elif figure.value > listed.figure + figure.noise(listed.figure):
        verdict = Verdict.WORSE
    # Else a figure near its limit would be mended in every other run.
    elif figure.value <= min(figure.limit,
                             listed.figure - figure.noise(listed.figure)):
        verdict = Verdict.MENDED
    else:
        verdict = Verdict.EXPECTED
    return Finding(figure, verdict, listed)


def enforce(findings: Iterable[Finding], errors: Iterable[str] = ()) -> None:
    """For a command that has printed its tables: fail if any figure does,
    or if one could not be measured."""
    if failed := [*(str(each) for each in findings if each.verdict.fails),
                  *errors]:
        raise LabError('\n  '.join(['some figures fail:', *failed]))
