# SPDX-License-Identifier: GPL-2.0
"""Sampling the host's programs, and having the samples replayed and judged."""

import os
import platform
import queue
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterator

from lab.core import apt, cache, process
from lab.core.errors import LabError, tail
from lab.core.settings import Settings
from lab.measure import oracle, replay
from lab.measure.accuracy import Comparison, Row
from lab.measure.limits import Figure
from lab.measure.native import inputs
from lab.measure.oracle import Score
from lab.series import linux

SAMPLES = 40000
PERIOD_NS = 100003
# The most samples in one recording, which bounds the use of the disk.
ROUND_SAMPLES = 20000
# The part of a figure by which runs may differ.  Wrong chains come of a few
# rules, which a recording has by chance or not at all.
SPREAD, WRONG_SPREAD = 0.15, 0.5
ENVIRONMENT = {
    # Debian's programs, and not the user's own.
    'PATH': '/usr/bin:/bin',
    # No AVX-512 or SHA instructions, so that most CPUs run the same code.
    'OPENSSL_ia32cap': '~0x0:~0xe0230000',
}


@dataclass(frozen=True)
class Program:
    packages: list[str]
    command: str
    judge: str = 'cfi'


class NativeRow(Row):
    def figures(self, name: str) -> Iterator[Figure]:
        for figure in super().figures(name):
            yield replace(figure, spread=WRONG_SPREAD
                          if figure.name.endswith('wrong') else SPREAD)


def programs() -> dict[str, Program]:
    listed = tomllib.loads((inputs.HERE / 'programs.toml').read_text())
    return {name: Program(**fields) for name, fields in listed.items()}


class Sampler:
    """Threads may share it: each of their programs gets a CPU."""

    def __init__(self, recorder: Path, directory: Path) -> None:
        self._recorder, self._directory = recorder, directory
        self._cpus: queue.SimpleQueue[int] = queue.SimpleQueue()
        for cpu in os.sched_getaffinity(0):
            self._cpus.put(cpu)

    def check_host(self) -> None:
        self._record('this host', ':', 1, min(os.sched_getaffinity(0)))

    def score(self, tools: replay.Tools, name: str, program: Program,
              samples: int) -> Score:
        cpu = self._cpus.get()
        try:
            return replay.total([tools.judge(
                self._record(name, program.command, min(left, ROUND_SAMPLES),
                             cpu), ['-r/'], [f'-j{program.judge}'])
                for left in range(samples, 0, -ROUND_SAMPLES)])
        finally:
            self._cpus.put(cpu)

    def _record(self, name: str, command: str, samples: int, cpu: int) -> Path:
        recording, home = self._directory / f'cpu{cpu}', str(self._directory)
        done = process.attempt(
            [self._recorder, '-u', f'-c{cpu}', f'-p{PERIOD_NS}',
             f'-n{samples}', f'-o{recording}', 'sh', '-c',
             f'while :; do {command} || exit; done'], cwd=self._directory,
            env={**ENVIRONMENT, 'HOME': home, 'XDG_CONFIG_HOME': home,
                 'TMPDIR': home})
        if done.returncode:
            before, _, cause = done.stderr.strip().rpartition('\n')
            raise LabError(f'cannot sample {name}: {cause}{tail(before, 5)}')
        return recording


def run(settings: Settings) -> Comparison:
    if platform.machine() != 'x86_64':
        raise LabError('only an x86-64 host samples its own programs')
    known = programs()
    chosen = {name: known[name]
              for name in settings.some_of('PROGRAMS', known)}
    samples = settings.number('SAMPLES', SAMPLES)
    result = Comparison(settings.target, 'native', samples, ['patched'], {
        name: NativeRow(each.judge) for name, each in chosen.items()})
    base = linux.choose(settings)

    def score(name: str) -> None:
        process.say(f'Sampling {name}')
        result.rows[name].scores['patched'] = sampler.score(
            tools, name, chosen[name], samples)

    with cache.scratch() as scratch:
        sampler = Sampler(oracle.host_tool(base, 'live-record'), scratch)
        sampler.check_host()
        apt.install(name for each in chosen.values() for name in each.packages)
        tools = replay.Tools.build(base)
        inputs.write(scratch)
        result.errors = process.each_at_once(score, chosen)
    return result
