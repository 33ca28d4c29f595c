# SPDX-License-Identifier: GPL-2.0
"""Counting and printing test results."""

import enum
import sys
import traceback
from collections import Counter
from dataclasses import dataclass
from typing import Callable, Iterable

from lab.core.errors import LabError, tail


class Outcome(enum.Enum):
    PASS = 'pass'
    FAIL = 'FAIL'
    SKIP = 'skip'


@dataclass(frozen=True)
class Case:
    name: str
    outcome: Outcome
    detail: str = ''
    figure: float | None = None     # how badly it failed, if it says


def judge(name: str, problems: str) -> Case:
    """A case that passes if there is nothing to report."""
    return Case(name, Outcome.FAIL if problems.strip() else Outcome.PASS,
                problems.strip('\n'))


class Tally:
    def __init__(self, verbose: bool = False) -> None:
        self.counts: Counter[Outcome] = Counter()
        self._verbose = verbose

    def run(self, name: str, suite: Callable[[], Iterable[Case]]) -> None:
        """Count a suite's cases.  An error fails it, and the rest go on."""
        before = self.counts.copy()
        try:
            for case in suite():
                self._add(case)
        except LabError as error:
            self._add(Case(name, Outcome.FAIL, str(error)))
        except Exception:
            self._add(Case(name, Outcome.FAIL, traceback.format_exc()))
        print(f'{name}: {summary(self.counts - before)}', flush=True)

    def _add(self, case: Case) -> None:
        self.counts[case.outcome] += 1
        if case.outcome is Outcome.FAIL:
            print(f'FAIL {case.name}{tail(case.detail, 60)}', flush=True)
        elif case.outcome is Outcome.SKIP:
            print(f'skip {case.name} ({case.detail})', flush=True)
        elif self._verbose:
            print(f'pass {case.name}', flush=True)

    def finish(self) -> None:
        print(summary(self.counts), flush=True)
        if self.counts[Outcome.FAIL]:
            sys.exit(1)
        if not self.counts[Outcome.PASS]:
            raise LabError('nothing passed, so nothing was shown to work')


def summary(counts: Counter[Outcome]) -> str:
    return (f'{counts[Outcome.PASS]} passed, {counts[Outcome.FAIL]} failed, '
            f'{counts[Outcome.SKIP]} skipped')
