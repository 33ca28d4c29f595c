# SPDX-License-Identifier: GPL-2.0
"""One workload under each way to get stacks: how true, and at what cost."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from lab.build import perf_build
from lab.core import cache
from lab.core.settings import Settings
from lab.guest.guest import Job, shell
from lab.measure import comparison, oracle, samply, scene, slowdown, systems
from lab.measure.costs import NS_PER_INSTRUCTION
from lab.measure.oracle import Score
from lab.measure.systems import Workload
from lab.series import linux

HEADS = ['workload, method', 'exact', 'cut', 'wrong', 'slower by', 'samples',
         'bytes', 'report']
NAMES = {'patched': 'patched', 'dwarf': 'dwarf', 'debug': 'dwarf, with CFI',
         'samply': 'samply', 'off': 'frame pointers',
         'rebuilt': 'frame pointers, rebuilt'}
FRAME_POINTERS = ['-fno-omit-frame-pointer', '-mno-omit-leaf-frame-pointer']
DATA, PROFILE = slowdown.RECORD[-1], '/out/profile.json'
# With its names in a second file, so that it too ends with a report.
SAMPLY = ['/opt/samply', 'record', '--save-only', '--unstable-presymbolicate',
          f'--rate={round(1e9 / systems.PERIOD)}', '-o', PROFILE, '--']
STOPWATCH = ['/opt/stopwatch', 'time']
PARANOID = '/proc/sys/kernel/perf_event_paranoid'
COUNT = shell(f'if [ -f {DATA} ]; then echo size $(wc -c <{DATA}); '
              f'perf report --stats -i {DATA}; fi')


@dataclass(frozen=True)
class Cost:
    busy: int               # ns, from the workload's start to its end
    rest: int               # ns: the profiler's start and end, and the report
    samples: int
    size: int               # of the file

    def cells(self, alone: 'Cost') -> list[str]:
        return [f'{100 * (self.busy / alone.busy - 1):.0f}%',
                f'{self.samples:,}', f'{self.size // self.samples:,}',
                f'{self.rest / NS_PER_INSTRUCTION / 1e6:,.0f}']


def rows(settings: Settings, workload: Workload,
         program: Path | None) -> dict[str, list[str]]:
    """The program is samply.  MIPS has no frame records to go by."""
    settings = settings.but(ICOUNT='1', CPUS='1', STOCK='0')
    has_records = settings.target.arch == 'x86'
    scores = _scores(settings, workload, ['patched', *['off'] * has_records],
                     program)
    costs = _costs(settings, workload, ['alone', *(
        name for name in NAMES if name in scores and name != 'debug')],
        program)
    if has_records and workload.build == 'firmware':
        rebuilt = replace(workload, firmware_flags=FRAME_POINTERS)
        scores['rebuilt'] = _scores(settings, rebuilt, ['off'])['off']
        costs['rebuilt'] = _costs(settings, rebuilt, ['off'])['off']
    return {f'{workload.name}, {title}': [
        *_shares(scores[name]),
        *(costs[name].cells(costs['alone']) if name in costs else '----')]
        for name, title in NAMES.items() if name in scores}


def _shares(score: Score) -> list[str]:
    return [f'{100 * count / score.judged:.1f}%'
            for count in (score.exact, score.cut, score.wrong)]


def _scores(settings: Settings, workload: Workload, methods: list[str],
            program: Path | None = None) -> dict[str, Score]:
    """The off-line unwinders get the very samples that ours was judged on."""
    staged = systems.prepare(settings, workload)
    tool = oracle.host_tool(linux.choose(settings), 'live-judge')
    with cache.scratch() as scratch:
        sitting = replace(comparison.sit(settings, staged, methods),
                          directory=scratch)
        sitting.record(settings.number('SAMPLES', comparison.SAMPLES))
        scores = sitting.judge(tool)
        if 'patched' not in methods:
            return scores
        assert staged.root
        same = tool, scratch / 'patched', sitting.judge_options
        perf = perf_build.for_host(settings)
        scores['dwarf'] = oracle.judge_dwarf(*same, perf, [staged.root])
        if workload.build == 'firmware':
            scores['debug'] = oracle.judge_dwarf(*same, perf, [
                staged.root, *staged.truth])
        if program:
            scores['samply'] = samply.judge(program, *same, [staged.root])
        return scores


def _timed(name: str, method: str, command: list[str]) -> Job:
    """Prints the workload's time, and then that of all up to the report."""
    profiler = SAMPLY if method == 'samply' else slowdown.PROFILERS[method]
    # The outer stopwatch discards the standard output.
    script = f'{shlex.join([*profiler, *STOPWATCH, *command])} >&2'
    if method not in ('alone', 'samply'):
        script += f'; perf report --stdio --no-inline -i {DATA}'
    return Job(['/opt/stopwatch', 'fill', *STOPWATCH, 'sh', '-ec', script],
               name=f'{name}, {method},')


def _costs(settings: Settings, workload: Workload, methods: list[str],
           program: Path | None = None) -> dict[str, Cost]:
    staged, target = systems.prepare(settings, workload), settings.target
    guest = staged.guest(settings, [scene.TOOLS / 'stopwatch.c'])
    if program:
        guest = replace(guest, files={**guest.files, SAMPLY[0]: program})
    command = workload.command_for(target, workload.rounds)
    # Or only the first to run would read its programs from the disk.
    jobs = [Job(workload.command_for(target, 1), name=workload.name),
            _timed('warming up', 'flat', ['true'])]
    if program:
        # samply asks for this even of root.
        jobs += [Job(['/opt/put', PARANOID, '1']),
                 _timed('warming up', 'samply', ['true'])]
    first = len(jobs)
    for method in methods:
        jobs += [Job(['rm', '-f', DATA]),
                 scene.use_unwinder(method == 'patched'),
                 _timed(workload.name, method, command), COUNT]
    costs = {}
    with cache.scratch() as out:
        results = guest.run(jobs, out)[first:]
        for method, timed, counted in zip(methods, results[2::4],
                                          results[3::4], strict=True):
            busy, total = map(int, re.findall(r'^busy (\d+)$', timed.output,
                                              re.M))
            size = samples = 0
            if method == 'samply':
                profile = out / Path(PROFILE).name
                size, samples = profile.stat().st_size, samply.count(profile)
            elif method != 'alone':
                size, samples, *_ = map(int, re.findall(
                    r'(?:^size|SAMPLE events:) +(\d+)', counted.output, re.M))
            costs[method] = Cost(busy, total - busy, samples, size)
    return costs
