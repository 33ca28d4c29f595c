# SPDX-License-Identifier: GPL-2.0
"""That "make run" draws where a program sleeps, and for how long."""

import re
import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator

from lab.build.compiler import Compiler
from lab.checks.tally import Case, judge
from lab.core import cache, process
from lab.core.errors import LabError, tail
from lab.core.settings import Settings
from lab.core.target import Target

RECORD = '-e sched:sched_switch --switch-events'
# Boxes of the flame graph, and their milliseconds in a round of sleeper.c.
EXPECTED = {
    'the long wait': {'nap': 300, r'\w*nanosleep_\[k\]': 300},
    'the short waits': {'doze': 100, r'\w*sys_poll_\[k\]': 100},
    'their callers': {'one_round': 400, 'main': 400},
    'no time in which it could have run': {'spin': 0},
}
# A timer may be late, and a task that has woken must still get the CPU.
LATE = 1.1


def sleeper(target: Target) -> Path:
    return Compiler.native_to(target).single_file(
        Path(__file__).with_name('sleeper.c'),
        ['-fomit-frame-pointer', '-fno-optimize-sibling-calls',
         '-fno-asynchronous-unwind-tables', '-g0'])


def cases(settings: Settings) -> Iterator[Case]:
    with cache.scratch() as out:
        done = process.attempt(
            [sys.executable, '-m', 'lab', 'run'],
            env={**settings.variables, 'OUT': str(out), 'RECORD': RECORD,
                 'FILES': shlex.quote(str(sleeper(settings.target))),
                 'CMD': 'exec ./sleeper 1',
                 'PYTHONPATH': str(cache.LAB.parent)})
        if done.returncode:
            raise LabError(f'make run failed{tail(done.stderr)}')
        svg = (out / 'flamegraph.svg').read_text()
    boxes: Counter[str] = Counter()
    for name, width in re.findall(
            r'<title>(.*?) \(([\d,]+) microseconds asleep', svg):
        boxes[name] += int(width.replace(',', ''))
    for what, expected in EXPECTED.items():
        yield judge(f'the graph of waits shows {what}', '\n'.join(
            _misdrawn(boxes, *each) for each in expected.items()))
    yield judge('every wait has a whole stack', '' if re.search(
        r'^Whole stacks: .*\(100\.0%\)', done.stdout, re.M) else done.stdout)


def _misdrawn(boxes: Counter[str], pattern: str, milliseconds: int) -> str:
    drawn = max((width for name, width in boxes.items()
                 if re.fullmatch(pattern, name)), default=0) / 1000
    if boxes and milliseconds / LATE <= drawn <= milliseconds * LATE:
        return ''
    return f'{pattern} has {drawn} ms, not {milliseconds}'
