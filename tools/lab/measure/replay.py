# SPDX-License-Identifier: GPL-2.0
"""Making a recording's chains again on the host, by the kernel's own code."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from lab.core import cache, process
from lab.measure import oracle
from lab.measure.oracle import Score
from lab.series.linux import Linux


@dataclass(frozen=True)
class Agreement:
    """How the replayed chains compare with those that the kernel made."""
    same: int
    shorter: int
    longer: int                 # the kernel had less budget, or less text
    other: int
    unrecorded: int             # the kernel read what the recording lacks

    @property
    def different(self) -> int:
        return self.shorter + self.other

    @property
    def samples(self) -> int:
        return self.same + self.longer + self.different + self.unrecorded


@dataclass(frozen=True)
class Tools:
    replayer: Path
    live_judge: Path

    @staticmethod
    def build(linux: Linux) -> 'Tools':
        return Tools(oracle.host_tool(linux, 'live-replay'),
                     oracle.host_tool(linux, 'live-judge'))

    def judge(self, recording: Path, files: Sequence[str],
              judge: Sequence[str]) -> Score:
        """Both tools take the options in files, which find the programs."""
        with cache.scratch() as scratch:
            replayed = scratch / 'replayed'
            process.output([self.replayer, *files, f'-o{replayed}', '--',
                            recording])
            return oracle.judge(self.live_judge, replayed,
                                [*files, *judge, '-p',
                                 f'-v{recording}.vdso'])

    def compare(self, recording: Path, files: Sequence[str]) -> Agreement:
        _, *counts = process.output(
            [self.replayer, *files, '--', recording]).split()
        return Agreement(**{name: int(count) for name, count
                            in (word.split('=') for word in counts)})


def total(scores: Sequence[Score]) -> Score:
    return Score(
        exact=sum(each.exact for each in scores),
        cut=sum(each.cut for each in scores),
        wrong=sum(each.wrong for each in scores),
        no_truth=sum(each.no_truth for each in scores),
        bytes=sum(each.bytes * each.samples for each in scores)
        // sum(each.samples for each in scores),
        faults=sum((each.faults for each in scores), Counter()))
