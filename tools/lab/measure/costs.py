# SPDX-License-Identifier: GPL-2.0
"""Counting the guest instructions that a sample costs."""

import statistics
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import debian, kernel
from lab.core import cache
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.measure import programs
from lab.measure.programs import Compiler

SOURCES = cache.LAB / 'measure/bench'
NS_PER_INSTRUCTION = 16
# A millisecond is 62,500 instructions, less than the dearest samples take.
PERIOD_US = 2000
PROGRAMS = ('python3', 'sqlite3')
MAX_STACK = 1024


@dataclass(frozen=True)
class Run:
    """One profile, taken by bench/meter.c."""
    name: str
    mode: str
    samples: int
    command: tuple[str, ...]

    @property
    def job(self) -> Job:
        start = 'stop' if self.command[0] == '/opt/load' else 'start'
        return Job(['/opt/meter', f'/out/{self.name}.{self.mode}', self.mode,
                    str(PERIOD_US), str(self.samples), start, *self.command])


@dataclass(frozen=True)
class Sample:
    instructions: int
    entries: int
    size: int


@dataclass(frozen=True)
class Profile:
    samples: list[Sample]
    # How the kernel's counters grew, if it has them.
    counters: dict[str, int] = field(default_factory=dict)

    def percentile(self, percent: int) -> int:
        costs = sorted(sample.instructions for sample in self.samples)
        return costs[min(len(costs) * percent // 100, len(costs) - 1)]

    def mean(self, name: str = 'instructions') -> float:
        return statistics.fmean(getattr(sample, name)
                                for sample in self.samples)


@dataclass
class Costs:
    """Of one kernel."""
    kernel: kernel.Kernel
    # By the name and mode of a run.
    profiles: dict[tuple[str, str], Profile]
    # Of calls made while nothing is profiled.
    idle: dict[str, int]


def parse(text: str, mode: str, overhead: int = 0) -> Profile:
    """Read the meter's output: counters, samples, and counters again."""
    samples = []
    counters: dict[str, int] = {}
    for words in map(str.split, text.splitlines()):
        if len(words) == 3 and words[0].isdecimal():
            ns, entries, size = map(int, words)
            samples.append(Sample(round(ns / NS_PER_INSTRUCTION) - overhead,
                                  entries, size))
        elif len(words) == 3:
            count = int(words[2 if mode == 'kernel' else 1])
            counters[words[0]] = count - counters.get(words[0], 0)
    if not samples:
        raise LabError(f'a profile in mode "{mode}" has no samples')
    return Profile(samples, counters)


def _load(name: str, samples: int, *arguments: str,
          mode: str = 'user') -> Run:
    return Run(name, mode, samples, ('/opt/load', *arguments))


def plan(stock: bool, commands: dict[str, list[str]],
         samples: int) -> list[Run]:
    runs = [_load('baseline', 50, 'chain', '20', mode='none'),
            _load('20 frames', 200, 'chain', '20'),
            _load('kernel', 600, 'kernel', mode='kernel')]
    runs += [_load(f'{depth} frames', 100, 'chain', str(depth))
             for depth in (12, 127, 1000)]
    runs += [Run(name, 'user', samples, tuple(command))
             for name, command in commands.items()]
    if stock:
        return runs
    # The dump is taken here because it sets off warnings in the stock kernel.
    runs += [_load('20 frames', 50, 'chain', '20', mode='dump'),
             _load('10x the cache', 500, 'wide', '20480'),
             _load('32 tasks', 500, 'tasks', '32'),
             _load('100 tasks', 500, 'tasks', '100'),
             _load('no way out', 100, 'maze')]
    return runs + [Run(name, 'dump', samples // 4, tuple(command))
                   for name, command in commands.items()]


def measure(settings: Settings) -> Costs:
    target, built = settings.target, kernel.build(settings)
    compiler = Compiler(target, target.abis[0], [])
    root, commands = _real_programs(settings)
    # Without frame pointers, a stock walker that needs them finds nothing.
    frames = ['-fno-omit-frame-pointer'] if settings.stock else []
    files = programs.inputs() | {
        '/opt/meter': compiler.single_file(SOURCES / 'meter.c', ['-static']),
        '/opt/load': compiler.single_file(SOURCES / 'load.c',
                                          ['-static', *frames])}
    runs = plan(settings.stock, commands, settings.number('SAMPLES', 2000))
    guest = Guest.configured(
        settings.but(ICOUNT='1', CPUS='1', APPEND=(
            f'sysctl.kernel.perf_event_max_stack={MAX_STACK} '
            f'sysctl.kernel.perf_cpu_time_max_percent=0 '
            f'{settings.get("APPEND")}')), built, root, files)

    with cache.scratch() as out:
        idle = guest.run([Job(['/opt/load', 'idle']),
                          *(run.job for run in runs)], out)[0].output
        overhead = parse((out / 'baseline.none').read_text(),
                         'none').percentile(50)
        profiles = {
            (run.name, run.mode): parse(
                (out / f'{run.name}.{run.mode}').read_text(), run.mode,
                overhead) for run in runs[1:]}
    return Costs(built, profiles, {
        name: round(int(ns) / NS_PER_INSTRUCTION)
        for name, ns in map(str.split, idle.splitlines())})


def _real_programs(settings: Settings,
                   ) -> tuple[Path | None, dict[str, list[str]]]:
    """Debian's own binaries, where it has a port."""
    names = settings.words('PROGRAMS') or list(PROGRAMS)
    if names == ['none'] or not settings.target.debian:
        return None, {}
    for name in names:
        if name not in programs.DEBIAN:
            raise LabError(f'PROGRAMS: unknown "{name}"; choose from: none '
                           + ' '.join(programs.DEBIAN))
    root = debian.root(settings.target,
                       [programs.DEBIAN[name][1] for name in names],
                       perf=False)
    return root, {name: [programs.DEBIAN[name][2], *programs.ARGUMENTS[name]]
                  for name in names}
