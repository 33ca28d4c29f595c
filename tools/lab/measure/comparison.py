# SPDX-License-Identifier: GPL-2.0
"""Sampling each workload in a guest, and having its chains judged."""

import dataclasses
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from lab.build import perf_build
from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.measure import oracle, programs, scene, systems
from lab.measure.accuracy import Comparison, Row
from lab.measure.oracle import Score
from lab.measure.scene import Scene
from lab.series import linux

METHODS = ('stock', 'off', 'patched', 'dwarf')
# The recorder's options for each kind of kernel sample.
KERNEL_EVENTS: dict[str, list[str]] = {
    'kernel timer': [],
    'kernel slab': ['-t', 'kmem/kmem_cache_alloc', '-p', '3'],
    'kernel pages': ['-t', 'kmem/mm_page_alloc', '-p', '3'],
    'kernel switch': ['-t', 'sched/sched_switch', '-p', '1'],
}
SAMPLES = 3000


@dataclass(frozen=True)
class Sitting:
    """One boot, in which a workload is recorded once for each method."""
    scene: Scene
    guest: Guest
    methods: list[str]
    directory: Path
    judge_options: list[str]

    def record(self, samples: int) -> None:
        jobs = []
        for method in self.methods:
            if method == 'off':
                jobs.append(scene.use_unwinder(False))
            jobs.append(Job(['/opt/record', f'-o/out/{method}', f'-n{samples}',
                             *self.scene.recorder_options,
                             *self.scene.command],
                            name=f'recording {self.scene.name}'))
            jobs += self.scene.proofs
        self.guest.run(jobs, self.directory)

    def judge(self, tool: Path) -> dict[str, Score]:
        if 'patched' in self.methods:
            command = shlex.join([str(tool), *self.judge_options])
            cache.update(self.directory / 'judge.sh', (
                f'#!/bin/sh\nexec {command} "$@" "${{0%/*}}/patched"\n'
            ).encode(), executable=True)
        return {method: oracle.judge(tool, self.directory / method,
                                     self.judge_options)
                for method in self.methods}


def location(settings: Settings) -> Path:
    """Holds a directory for each row, with a recording for each method."""
    target, abi, flags = settings.target, settings.abis[0], _flags(settings)
    variant = [abi.name, cache.digest(flags)] \
        if flags or abi != target.abis[0] else []
    return cache.private() / 'compare' / '-'.join([target.name, *variant])


def _flags(settings: Settings) -> list[str]:
    return settings.get('FLAGS').split()


def _scenes(settings: Settings, notes: list[str]) -> list[Scene]:
    builder = programs.Builder(settings.target, settings.abis[0],
                               _flags(settings))
    catalogue, scenes = systems.catalogue(), []
    for name in settings.some_of('PROGRAMS', [*programs.ARGUMENTS, *catalogue,
                                              'kernel']):
        if name == 'kernel':
            scenes += [Scene(row, ['/opt/syscalls'], None, {},
                             recorder_options=['-k/opt/tap.ko', *event])
                       for row, event in KERNEL_EVENTS.items()]
        elif name not in catalogue:
            if why := builder.obstacle(name):
                notes.append(f'Skipped {name}: {why}')
            else:
                scenes.append(builder.prepare(name))
        elif why := catalogue[name].obstacle(settings.target):
            notes.append(f'Skipped {name}: {why}')
        elif builder.flags or not builder.has_port:
            notes.append(f'Skipped {name}: it takes no ABI or FLAGS')
        else:
            scenes.append(systems.prepare(settings, catalogue[name]))
    if not scenes:
        raise LabError('; '.join(['there is nothing to compare', *notes]))
    return scenes


def sit(settings: Settings, each: Scene, methods: list[str]) -> Sitting:
    directory = location(settings) / each.name.replace(' ', '-')
    tools = [oracle.LIVE / 'record.c']
    if each.name not in KERNEL_EVENTS:
        return Sitting(each, each.guest(settings, tools), methods, directory, [
            f'-j{each.judge}',
            *(f'-r{tree}' for tree in (*each.truth[:1], each.root,
                                       *each.truth[1:]))])
    guest = each.guest(settings, [*tools, scene.WORKLOADS / 'syscalls.c'])
    guest = dataclasses.replace(guest, files={
        **guest.files, '/opt/tap.ko': oracle.stack_tap(guest.kernel)})
    vmlinux = oracle.keep_vmlinux(guest.kernel,
                                  directory / f'{methods[0]}-kernel')
    return Sitting(each, guest, methods, directory, [f'-k{vmlinux}'])


def _plan(settings: Settings, scenes: list[Scene],
          methods: list[str]) -> list[Sitting]:
    # The unwinder goes first, so that it meets a cold page cache.
    boots = {'0': [name for name in ('patched', 'off') if name in methods],
             '1': [name for name in methods if name == 'stock']}
    for each in scenes:
        shutil.rmtree(location(settings) / each.name.replace(' ', '-'),
                      ignore_errors=True)
    return [sit(settings.but(STOCK=stock), each, recorded)
            for each in scenes for stock, recorded in boots.items()
            if recorded]


def _perf(settings: Settings, sittings: list[Sitting],
          notes: list[str]) -> Path | None:
    """The perf that unwinds the dwarf column."""
    recorder = sittings[0].guest.files['/opt/record']
    if isinstance(recorder, Path) and recorder.read_bytes()[5] == 2:
        notes.append('Skipped dwarf: the target is big-endian')
        return None
    return perf_build.for_host(settings)


def run(settings: Settings) -> Comparison:
    methods = settings.with_default(METHODS='off patched').some_of(
        'METHODS', METHODS)
    if 'dwarf' in methods and 'patched' not in methods:
        raise LabError('METHODS: dwarf unwinds the samples of "patched"')
    samples = settings.number('SAMPLES', SAMPLES)
    # Each instruction takes equal time, and a busy host changes nothing.
    settings = settings.but(ICOUNT=settings.get('ICOUNT', '1'))
    target, abi = settings.target, settings.abis[0]
    build = [abi.name] * (abi != target.abis[0]) + _flags(settings)
    result = Comparison(target, ' '.join(build), samples, methods)
    scenes = _scenes(settings, result.notes)
    result.rows = {each.name: Row(each.judge, each.spread) for each in scenes}

    def score(sitting: Sitting) -> None:
        each = sitting.scene
        sitting.record(samples)
        result.rows[each.name].scores |= sitting.judge(tool)
        if perf and each.root and 'patched' in sitting.methods:
            result.rows[each.name].scores['dwarf'] = oracle.judge_dwarf(
                tool, sitting.directory / 'patched', sitting.judge_options,
                perf, [each.root, *each.truth * settings.flag('DEBUG_FILES')])

    with cache.lock(location(settings)):
        sittings = _plan(settings, scenes, methods)
        tool = oracle.host_tool(linux.choose(settings), 'live-judge')
        perf = _perf(settings, sittings, result.notes) \
            if 'dwarf' in methods else None
        result.errors = process.each_at_once(score, sittings)
    result.notes.append(f'The recordings are in {location(settings)}')
    return result
