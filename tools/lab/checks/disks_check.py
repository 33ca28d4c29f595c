# SPDX-License-Identifier: GPL-2.0
"""That a guest loses no interrupt while all its disks are busy."""

from typing import Iterator

from lab.build import debian, kernel
from lab.checks.tally import Case, judge
from lab.core.settings import Settings
from lab.guest.guest import Guest, shell

DISKS, BLOCKS, ROUNDS = ('vda', 'vdb', 'vdc'), 2000, 12
# An idle CPU answers each interrupt before the next comes, so keep it busy.
SCRIPT = '(nice -n 19 sh -c "while :; do :; done" &); ' + ''.join(
    f'dd if=/dev/{disk} of=/dev/null iflag=direct bs=4k count={BLOCKS} & '
    for disk in DISKS) + 'wait'


def cases(settings: Settings) -> Iterator[Case]:
    settings = settings.but(VARIANT='system').with_default(ICOUNT='1')
    guest = Guest.configured(settings, kernel.build(settings),
                             debian.root(settings.target, [], perf=False))
    output = ''.join(each.output
                     for each in guest.run([shell(SCRIPT)] * ROUNDS))
    finished = output.count(f'{BLOCKS}+0 records in')
    yield judge('reads of every disk at once all finish',
                '' if finished == len(DISKS) * ROUNDS else output)
