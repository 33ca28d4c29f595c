# SPDX-License-Identifier: GPL-2.0
"""Checking a target's kernel and C library against CFI, with no emulator."""

import re
from pathlib import Path
from typing import Iterator

from lab.build import kernel, toolchain
from lab.checks import measured
from lab.checks.tally import Case
from lab.core import process
from lab.core.errors import LabError, tail
from lab.core.settings import Settings
from lab.measure import limits, oracle
from lab.measure.limits import Figure
from lab.series import linux

# In per cent: at least 99.5 are then right.
MAX_WRONG, MAX_GAVE_UP = 0.05, 0.45
# Of the instructions that get their rule from a sample elsewhere.
MAX_WRONG_CACHED = 0.002
# Debian's updates to the C library move a figure a little.
SPREAD = 0.1
# The shares are: right, undecided, wrong, gave up.
ROW = re.compile(r'^(top frame|return address|cached) +\d+'
                 + r' +([\d.]+)%' * 4, re.M)


def figures(file: str, report: str) -> Iterator[Figure]:
    rows = ROW.findall(report)
    if len(rows) != 3:
        raise LabError(f'cfi-check did not judge {file}{tail(report)}')
    for kind, _, _, wrong, gave_up in rows:
        name = f'CFI of {file}, {kind}'
        if kind == 'cached':
            yield Figure(f'{name} wrong', float(wrong), MAX_WRONG_CACHED)
            continue
        yield Figure(f'{name} wrong', float(wrong), MAX_WRONG, SPREAD)
        yield Figure(f'{name} gave up', float(gave_up), MAX_GAVE_UP, SPREAD)


def cases(settings: Settings) -> Iterator[Case]:
    target = settings.target
    env = toolchain.prepare(target)
    tool = oracle.host_tool(linux.choose(settings), 'cfi-check')
    for name in target.check_cfi:
        file = kernel.build(settings).vmlinux if name == 'vmlinux' else Path(
            process.output([f'{target.cross}gcc', f'-print-file-name={name}'],
                           env=env).strip())
        report = process.output(
            [tool, '-d', f'{target.cross}objdump', '-c', '-w100', file],
            env=env)
        yield from measured.cases(target.name, [
            limits.hold(figure, target.expected_failures)
            for figure in figures(name, report)], [])
