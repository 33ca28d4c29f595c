# SPDX-License-Identifier: GPL-2.0
"""The short forms of "make compare" and "make bench", as tests."""

from typing import Iterator

from lab.checks.tally import Case, Outcome
from lab.core.settings import Settings
from lab.measure import bench_run, comparison
from lab.measure.limits import Finding, Verdict


def cases(target: str, findings: list[Finding],
          errors: list[str]) -> Iterator[Case]:
    for each in findings:
        outcome = Outcome.FAIL if each.verdict.fails else \
            Outcome.PASS if each.verdict is Verdict.MET else Outcome.SKIP
        yield Case(f'{target} {each.figure.name}', outcome, str(each))
    for error in errors:
        yield Case(f'{target} workload', Outcome.FAIL, error)


def accuracy(settings: Settings) -> Iterator[Case]:
    target = settings.target
    result = comparison.run(settings.but(
        PROGRAMS=' '.join(target.quick_compare), METHODS='patched', ABI=''))
    return cases(target.name, result.findings(), result.errors)


def cost(settings: Settings) -> Iterator[Case]:
    target = settings.target
    bench = bench_run.run(settings.but(
        PROGRAMS=' '.join(target.quick_bench), METHODS='patched', ABI=''))
    return cases(target.name, bench.findings, bench.errors)
