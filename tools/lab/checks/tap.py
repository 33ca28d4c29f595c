# SPDX-License-Identifier: GPL-2.0
"""Reading a test program's TAP output."""

import re

from lab.checks.tally import Case, Outcome

RESULT = re.compile(r'^(not )?ok\b *\d* *(?:- )?(.*?) *'
                    r'(?:# *(SKIP|XFAIL|TODO)\b *(.*))?$', re.I)
PLAN = re.compile(r'^1\.\.(\d+)(?: *# *SKIP *(.*))?', re.I)
FIGURE = re.compile(r'^# figure: (\d+)$', re.M)
KSFT_SKIP = 4


def parse(program: str, output: str, status: int | None) -> list[Case]:
    """The cases, and one more failure if the program itself went wrong."""
    cases: list[Case] = []
    notes: list[str] = []
    planned, skip_reason = 0, ''
    for line in output.splitlines():
        if plan := PLAN.match(line):
            planned += int(plan[1])
            skip_reason = plan[2] or ''
        elif found := RESULT.match(line):
            name = f'{program}: {found[2]}'
            if found[1]:
                cases.append(_failure(name, notes + [line] * bool(found[3])))
            elif found[3]:
                cases.append(Case(name, Outcome.SKIP, found[4]))
            else:
                cases.append(Case(name, Outcome.PASS))
            notes = []
        else:
            notes.append(line)
    if not cases and not planned and (
            status == KSFT_SKIP or skip_reason and status == 0):
        return [Case(program, Outcome.SKIP, skip_reason)]
    problem = _problem(cases, planned, status)
    if problem:
        cases.append(Case(program, Outcome.FAIL, '\n'.join([*notes, problem])))
    return cases


def _failure(name: str, notes: list[str]) -> Case:
    text = '\n'.join(notes)
    figure = max(map(int, FIGURE.findall(text)), default=None)
    return Case(name, Outcome.FAIL, text, figure)


def _problem(cases: list[Case], planned: int, status: int | None) -> str:
    if status is None:
        return 'it never ended'
    if status not in (0, KSFT_SKIP) and \
            not any(case.outcome is Outcome.FAIL for case in cases):
        return f'it ended with status {status}'
    if not cases or len(cases) != planned:
        return f'it planned {planned} cases and reported {len(cases)}'
    return ''
