# SPDX-License-Identifier: GPL-2.0
"""Judge a million samples of the host's programs, with no emulator.

TARGET=mipsel      instead, replay what "make compare" recorded there
PROGRAMS=xz,perl   some of the rows
SAMPLES=40000      for each of the host's programs
V=1                list where the host's chains go astray
"""

import os
import time

from lab.core import figures, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import limits, replay, replay_rows
from lab.measure.limits import Finding
from lab.measure.native import sampling

HOST = 'x86_64'


def _native(settings: Settings, commit: str) -> tuple[list[Finding],
                                                      list[str]]:
    start = time.monotonic()
    result = sampling.run(settings)
    if settings.flag('V'):
        print(result.faults())
    table = result.table()
    print(result.title, table, sep='\n')
    figures.record(settings, 'replay native', table, commit)
    if not result.errors:
        score = replay.total([row.scores['patched']
                              for row in result.rows.values()])
        whole = figures.Table(
            ['rows', 'exact', 'cut', 'wrong', 'no truth', 'CPUs', 'seconds',
             'CPU seconds'],
            {str(len(result.rows)): [f'{count:,.0f}' for count in (
                score.exact, score.cut, score.wrong, score.no_truth,
                process.cpus(), time.monotonic() - start,
                sum(os.times()[:4]))]})
        print(f'\n{score.judged:,} samples were judged:\n{whole}')
        if not settings.get('PROGRAMS'):
            figures.record(settings, 'replay native total', whole, commit)
    return result.findings(), result.errors


def _recorded(settings: Settings, commit: str,
              names: list[str]) -> list[Finding]:
    target = settings.target
    rows = replay_rows.run(settings, names)
    table = replay_rows.table(rows)
    print(f'{target.name}: the replayed chains, and how many are the same as '
          "the kernel's, in per cent", table, sep='\n')
    figures.record(settings, f'replay {target.name}', table, commit)
    return replay_rows.findings(target, rows)


def main(settings: Settings) -> None:
    commit = figures.commit()
    settings = settings.but(TARGET=settings.get('TARGET', HOST))
    name, recorded = settings.target.name, replay_rows.recorded(settings)
    if name == HOST:
        findings, errors = _native(settings, commit)
        if recorded and not settings.get('PROGRAMS'):
            findings += _recorded(settings, commit, list(recorded))
    elif recorded:
        findings, errors = _recorded(
            settings, commit, settings.some_of('PROGRAMS', recorded)), []
    else:
        raise LabError('there is nothing to replay; first run: '
                       f'make compare TARGET={name}')
    for each in findings:
        if each.verdict is limits.Verdict.EXPECTED:
            print(each)
    limits.enforce(findings, errors)
