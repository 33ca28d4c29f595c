# SPDX-License-Identifier: GPL-2.0
"""Counting the guest instructions that a sample costs."""

import re
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import debian, kernel
from lab.build.compiler import Compiler
from lab.core import cache
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Job
from lab.measure import programs, scene
from lab.measure.scene import Scene

NS_PER_INSTRUCTION = 16
# A millisecond is 62,500 instructions, less than the dearest samples take.
PERIOD_US = 2000
PROGRAMS = ('python3', 'sqlite3')
MAX_STACK = 1024
LOOK_AHEAD = '/proc/sys/kernel/unwind_code_look_ahead'
# A profile that begins after so many samples: 2 s at 4 kHz.
LATER, WARM_UP = 'python3 later', 8000
# One long search moves its mean by a tenth, so several profiles are pooled.
LATER_ROUNDS = 4


@dataclass(frozen=True)
class Run:
    """One profile, taken by bench/meter.c."""
    name: str
    mode: str
    samples: int
    command: tuple[str, ...]
    skipped: int = 0
    looks_ahead: bool = True
    number: int = 0

    def file(self, method: str) -> str:
        return f'{self.name}.{self.mode}.{method}.{self.number}'

    def jobs(self, method: str) -> list[Job]:
        start = 'stop' if self.command[0] == _load_path(method) else 'start'
        job = Job(['/opt/meter', f'/out/{self.file(method)}', self.mode,
                   str(PERIOD_US), str(self.skipped), str(self.samples),
                   start, *self.command])
        return [job] if self.looks_ahead else [
            Job(['/opt/put', LOOK_AHEAD, '0']), job,
            Job(['/opt/put', LOOK_AHEAD, '1'])]


@dataclass(frozen=True)
class Sample:
    instructions: int
    entries: int
    size: int


@dataclass(frozen=True)
class Profile:
    samples: list[Sample]
    # How the kernel's counters grew, if it has them; and its tables' size.
    counters: dict[str, int] = field(default_factory=dict)

    def percentile(self, percent: int) -> int:
        costs = sorted(sample.instructions for sample in self.samples)
        return costs[min(len(costs) * percent // 100, len(costs) - 1)]

    def mean(self, name: str = 'instructions') -> float:
        return statistics.fmean(getattr(sample, name)
                                for sample in self.samples)

    def learner(self) -> float:
        """Its instructions for each sample."""
        return (self.counters.get('learner_us', 0) * 1000 / NS_PER_INSTRUCTION
                / len(self.samples))

    def total(self) -> float:
        return self.mean() + self.learner()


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
            before = 0 if words[0] == 'table_bytes' \
                else counters.get(words[0], 0)
            counters[words[0]] = count - before
    if not samples:
        raise LabError(f'a profile in mode "{mode}" has no samples')
    return Profile(samples, counters)


def pool(profiles: list[Profile]) -> Profile:
    """As one long profile, but with the largest of their tables."""
    counters: dict[str, int] = {}
    for profile in profiles:
        for name, count in profile.counters.items():
            before = counters.get(name, 0)
            counters[name] = max(before, count) if name == 'table_bytes' \
                else before + count
    return Profile([sample for profile in profiles
                    for sample in profile.samples], counters)


def _load_path(method: str) -> str:
    return f'/opt/load-{method}'


def plan(method: str, commands: dict[str, list[str]],
         samples: int) -> list[Run]:
    def _load(name: str, samples: int, *arguments: str,
              mode: str = 'user') -> Run:
        return Run(name, mode, samples, (_load_path(method), *arguments))

    runs = [_load('baseline', 50, 'chain', '20', mode='none'),
            _load('20 frames', 200, 'chain', '20'),
            _load('kernel', 600, 'kernel', mode='kernel')]
    runs += [_load(f'{depth} frames', 100, 'chain', str(depth))
             for depth in (12, 127, 1000)]
    runs += [Run(name, 'user', samples, tuple(command))
             for name, command in commands.items()]
    if method != 'patched':
        return runs
    # The dump is taken here because it sets off warnings in the stock kernel.
    runs += [_load('20 frames', 50, 'chain', '20', mode='dump'),
             _load('2048 functions', 500, 'wide', '2048'),
             _load('20480 functions', 500, 'wide', '20480'),
             _load('10 tasks', 500, 'tasks', '10'),
             _load('100 tasks', 500, 'tasks', '100'),
             _load('no way out', 100, 'maze')]
    if 'python3' in commands:
        python = tuple(commands['python3'])
        runs += [Run(LATER, 'user', samples, python, WARM_UP, number=number)
                 for number in range(LATER_ROUNDS)]
        runs.append(Run('python3 look-up', 'user', samples, python,
                        looks_ahead=False))
    return runs + [Run(name, 'dump', samples // 4, tuple(command))
                   for name, command in commands.items()]


def _jobs(method: str, runs: list[Run]) -> list[Job]:
    return [*([scene.use_unwinder(False)] if method == 'off' else []),
            Job([_load_path(method), 'idle']),
            *(job for run in runs for job in run.jobs(method))]


def _read(built: kernel.Kernel, method: str, runs: list[Run], idle: str,
          out: Path) -> Costs:
    texts: dict[tuple[str, str], list[str]] = {}
    for run in runs:
        texts.setdefault((run.name, run.mode), []).append(
            (out / run.file(method)).read_text())
    overhead = parse(texts.pop(('baseline', 'none'))[0], 'none').percentile(50)
    return Costs(
        built,
        {key: pool([parse(text, key[1], overhead) for text in rounds])
         for key, rounds in texts.items()},
        {name: round(int(ns) / NS_PER_INSTRUCTION)
         # The kernel may print to the same console.
         for name, ns in re.findall(r'^(\w+) (\d+)$', idle, re.M)})


def _boot(settings: Settings, methods: list[str],
          names: list[str]) -> dict[str, Costs]:
    target = settings.target
    compiler = Compiler.native_to(target)
    root = debian.root(target, [programs.DEBIAN[name][1] for name in names],
                       perf=False) if names else None
    commands = {name: [programs.DEBIAN[name][2], *programs.ARGUMENTS[name]]
                for name in names}
    # Without frame pointers, a stock walker that needs them finds nothing.
    loads = {_load_path(method): compiler.single_file(
        scene.TOOLS / 'load.c',
        ['-static', *['-fno-omit-frame-pointer'] * (method != 'patched')])
        for method in methods}
    guest = Scene('costs', [], root, programs.inputs() | loads, cmdline=(
        f'sysctl.kernel.perf_event_max_stack={MAX_STACK} '
        'sysctl.kernel.perf_cpu_time_max_percent=0')).guest(
            settings.but(ICOUNT='1', CPUS='1'), [scene.TOOLS / 'meter.c'])
    runs = {method: plan(method, commands, settings.number('SAMPLES', 2000))
            for method in methods}
    jobs = [job for method in methods for job in _jobs(method, runs[method])]
    with cache.scratch() as out:
        idle = [result.output for job, result
                in zip(jobs, guest.run(jobs, out)) if job.argv[-1] == 'idle']
        return {method: _read(guest.kernel, method, runs[method], text, out)
                for method, text in zip(methods, idle)}


def measure(settings: Settings, methods: list[str],
            names: list[str]) -> dict[str, Costs]:
    """By method, with these of Debian's programs.  "off" shares a boot."""
    kernels: dict[str, Costs] = {}
    for stock in (False, True):
        if some := [each for each in methods if (each == 'stock') == stock]:
            kernels |= _boot(settings.but(STOCK=str(int(stock))), some, names)
    return kernels
