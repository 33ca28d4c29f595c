# SPDX-License-Identifier: GPL-2.0
"""Reading the call chains in a perf.data, and counting the whole ones."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Iterator

SCRIPT_ARGUMENTS = ('script', '--show-task-events', '--no-inline',
                    '-F', 'comm,pid,tid,ip,sym,dso')
HEADER = re.compile(r'(.*?) +(-?\d+)/(-?\d+) *(?:PERF_RECORD_(\w+( exec)?))?')
FRAME = re.compile(r'\t *[0-9a-f]+ (.*) \((.*)\)')
UNKNOWN = '[unknown]'
MAX_STACK = 127     # the default of kernel.perf_event_max_stack


@dataclass(frozen=True)
class Frame:
    symbol: str
    file: str

    @property
    def in_kernel(self) -> bool:
        return self.file == '[kernel.kallsyms]'

    @property
    def in_loader(self) -> bool:
        return bool(re.search(r'/ld[\w-]*\.so[.\d]*$', self.file))

    @property
    def label(self) -> str:
        if self.symbol == UNKNOWN:
            return f'[{PurePosixPath(self.file).name.strip("[]")}]'
        return self.symbol.partition('@')[0]


@dataclass
class Sample:
    command: str
    pid: int
    tid: int
    first_since_exec: bool
    frames: list[Frame] = field(default_factory=list)   # innermost first


@dataclass
class Summary:
    starting: int = 0   # from before libc's start code was entered
    counted: int = 0
    whole: int = 0
    stray: int = 0      # with an address outside executable mappings
    in_threads: int = 0
    too_deep: int = 0

    def __str__(self) -> str:
        if not self.counted:
            return 'No samples were taken once the program had started.'
        lines = [
            f'Whole stacks: {self.whole} of {self.counted} '
            f"({self.whole / self.counted:.1%}) reach libc's start code.",
            f'{self.stray} hold an address outside executable mappings.',
            f'{self.starting} more are from exec and the dynamic loader, '
            "before libc's start code."]
        if self.too_deep:
            lines.append(f'{self.too_deep} of those not counted as whole '
                         f"stop at perf's limit of {MAX_STACK} frames.")
        if self.in_threads:
            lines.append(f'{self.in_threads} of those not counted as whole '
                         'are from other threads, which start elsewhere.')
        return '\n'.join(lines)


def parse(script: str) -> list[Sample]:
    samples: list[Sample] = []
    execed: set[int] = set()
    for line in script.splitlines():
        if frame := FRAME.fullmatch(line):
            samples[-1].frames.append(Frame(frame[1], frame[2]))
        elif header := HEADER.match(line):
            pid = int(header[2])
            if header[5]:
                execed.add(pid)
            elif not header[4]:
                samples.append(Sample(header[1].strip(), pid, int(header[3]),
                                      pid in execed))
                execed.discard(pid)
    return samples


def after_startup(samples: list[Sample]) -> Iterator[Sample]:
    """A program has started with its first chain not rooted in the loader.

    Inside exec, a chain has no user part or the old program's unmapped pc.
    In doubt, as with an empty chain, the program is taken to have started.
    """
    starting: set[int] = set()
    for sample in samples:
        if sample.first_since_exec:
            starting.add(sample.pid)
        frames = sample.frames
        in_exec = any(frame.in_kernel and 'execve' in frame.symbol
                      for frame in frames)
        if not (in_exec or frames and frames[-1].in_loader):
            starting.discard(sample.pid)
        if sample.pid not in starting:
            yield sample


def summarize(samples: list[Sample]) -> Summary:
    summary = Summary()
    for sample in after_startup(samples):
        whole = any(frame.symbol.startswith('__libc_start_main')
                    for frame in sample.frames)
        summary.counted += 1
        summary.whole += whole
        summary.in_threads += not whole and sample.pid != sample.tid
        summary.too_deep += not whole and len(sample.frames) >= MAX_STACK
        summary.stray += any(frame.file == UNKNOWN for frame in sample.frames)
    summary.starting = len(samples) - summary.counted
    return summary


def folded(samples: list[Sample]) -> str:
    """The input that flamegraph.pl takes."""
    counts = Counter(';'.join([sample.command, *(
        frame.label + '_[k]' * frame.in_kernel
        for frame in reversed(sample.frames))]) for sample in samples)
    return ''.join(f'{stack} {count}\n'
                   for stack, count in sorted(counts.items()))
