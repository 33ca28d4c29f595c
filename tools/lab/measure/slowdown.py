# SPDX-License-Identifier: GPL-2.0
"""How much slower a workload runs under Debian's "perf record"."""

import functools
import re
from dataclasses import dataclass, field

from lab.core import process
from lab.core.figures import Table
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.measure import accuracy, scene, systems
from lab.measure.costs import NS_PER_INSTRUCTION
from lab.measure.limits import Figure
from lab.measure.scene import Scene
from lab.measure.systems import Workload

RECORD = ['perf', 'record', '--no-bpf-event', '--no-buildid', '-e',
          'cpu-clock', '-c', str(systems.PERIOD), '-o', '/tmp/perf.data']
# In the order in which they run, so that the unwinder is turned off last.
PROFILERS: dict[str, list[str]] = {
    'alone': [],
    'flat': [*RECORD, '--'],
    'patched': [*RECORD, '-g', '--'],
    'dwarf': [*RECORD, '--call-graph', 'dwarf', '--'],
    'off': [*RECORD, '-g', '--'],
}
SHOWN = {'flat': 'no stacks'} | {name: accuracy.COLUMNS[name]
                                 for name in ('off', 'patched', 'dwarf')}
# In points.  Each of the two times in a slowdown varies by some 3%.
JITTER = 8


@dataclass
class Timing:
    workload: Workload
    busy: dict[str, int] = field(default_factory=dict)  # ns, by profiler

    def slower_by(self, profiler: str) -> float:
        """In per cent."""
        return 100 * (self.busy[profiler] / self.busy['alone'] - 1)

    def figure(self) -> Figure:
        """Our stacks may add half of what dwarf's add to a flat profile."""
        limit = (self.slower_by('flat') + self.slower_by('dwarf')) / 2
        return Figure(f'{self.workload.name} slowdown',
                      self.slower_by('patched'),
                      min(limit, self.workload.max_slowdown),
                      self.workload.spread, jitter=JITTER)


def _time(timing: Timing, staged: Scene, guest: Guest,
          profilers: list[str]) -> None:
    workload, target = timing.workload, guest.kernel.target
    command = workload.command_for(target, workload.rounds)
    # One round first, or only the run alone would read the disk.
    jobs = [Job(['/opt/stopwatch', 'fill', '/opt/stopwatch', 'time',
                 *workload.command_for(target, 1)], name=workload.name)]
    for name in profilers:
        jobs += [Job(['rm', '-f', RECORD[-1]]),
                 scene.use_unwinder(name != 'off'),
                 Job(['/opt/stopwatch', 'fill', *PROFILERS[name],
                      '/opt/stopwatch', 'time', *command],
                     name=f'{workload.name}, {name},')]
    _, *results = guest.run(jobs + staged.proofs)
    output = '\n'.join(result.output for result in results)
    timing.busy = dict(zip(profilers, map(int, re.findall(
        r'^busy (\d+)$', output, re.M)), strict=True))


def measure(settings: Settings, workloads: list[Workload],
            with_off: bool) -> tuple[list[Timing], list[str]]:
    """Those that ran, and the errors of the others."""
    settings = settings.but(ICOUNT='1', CPUS='1', STOCK='0')
    profilers = [name for name in PROFILERS if with_off or name != 'off']
    timings, runs = [Timing(each) for each in workloads], []
    for timing in timings:
        staged = systems.prepare(settings, timing.workload)
        guest = staged.guest(settings, [scene.TOOLS / 'stopwatch.c'])
        runs.append(functools.partial(_time, timing, staged, guest, profilers))
    errors = process.each_at_once(lambda run: run(), runs)
    return [timing for timing in timings if timing.busy], errors


def table(timings: list[Timing]) -> Table:
    return Table(
        ['row', 'million instructions', *SHOWN.values()],
        {each.workload.name: [
            f'{each.busy["alone"] / NS_PER_INSTRUCTION / 1e6:,.0f}',
            *(f'{each.slower_by(name):.1f}%' if name in each.busy else '-'
              for name in SHOWN)] for each in timings})
