# SPDX-License-Identifier: GPL-2.0
"""That "make run" keeps its recording, however the command ends."""

import sys
from typing import Iterator

from lab.checks.tally import Case, Outcome
from lab.core import cache, process
from lab.core.settings import Settings

WORK = 'echo kept >/out/note; i=0; while [ $i -lt 9999 ]; do i=$((i+1)); done'
KEPT = ('note', 'perf.data', 'report.txt', 'summary.txt', 'flamegraph.svg')
# The rest of the command, the time limit, and what the error must say.
ENDINGS = {
    'fails': ('exit 3', '600', 'status 3'),
    'is killed': ('kill -KILL $$', '600', 'killed by signal 9'),
    'times out': ("trap '' INT TERM; mkfifo /tmp/f; read x </tmp/f", '90',
                  'stopped after TIMEOUT=90'),
}


def cases(settings: Settings) -> Iterator[Case]:
    for name, (ending, timeout, message) in ENDINGS.items():
        with cache.scratch() as out:
            done = process.attempt(
                [sys.executable, '-m', 'lab', 'run'],
                env={'TARGET': settings.target.name, 'OUT': str(out),
                     'CMD': f'{WORK}; {ending}', 'TIMEOUT': timeout,
                     'PYTHONPATH': str(cache.LAB.parent)})
            lost = [each for each in KEPT if not (out / each).is_file()]
        good = done.returncode and message in done.stderr and not lost
        yield Case(f'make run keeps the recording of a command that {name}',
                   Outcome.PASS if good else Outcome.FAIL,
                   '' if good else f'Lost: {lost}\n{done.stderr}')
