# SPDX-License-Identifier: GPL-2.0
"""The report of a real recording, of BusyBox as OpenWrt ships it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from lab.build import firmware
from lab.build.compiler import Compiler
from lab.checks.tally import Case, judge
from lab.core import apt, cache
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import scene
from lab.profile import naming, profile, recording, report, stacks, summary
from lab.profile.binary.elf import Elf
from lab.profile.recording import Contents, Recording
from lab.profile.script import Script
from lab.series import linux

COMMAND = (f'/{firmware.DIRECTORY}/bin/sh router.sh 40 && '
           'cat /sys/kernel/debug/unwind_code >/out/counters')
MIN_SAMPLES, MIN_SHARE = 1000, 0.99


def sstripped(path: Path) -> bytes:
    """With no section headers, and nothing that is not loaded."""
    image = Elf(path)
    data = bytearray(image.data[:max(each.offset + each.size
                                     for each in image.segments)])
    fields = ((40, 8), (60, 4)) if image.is_64bit else ((32, 4), (48, 4))
    for at, size in fields:
        data[at:at + size] = bytes(size)
    return bytes(data)


def cases(settings: Settings) -> Iterator[Case]:
    apt.install(report.PACKAGES)
    staging = firmware.tree(linux.choose(settings), settings.target)
    with cache.scratch() as scratch:
        shipped = record_router(settings, staging, scratch)
        contents = recording.read(settings, shipped)
        whole = stacks.build(shipped, contents)
        count = sum(count for stack, count in whole.samples.items()
                    if stack.end.is_whole)
        yield judge("make report finds 99% of the router's stacks whole",
                    '' if count >= MIN_SHARE * whole.samples.total()
                    >= MIN_SAMPLES else summary.describe(whole))
        yield judge('make report calls none of them whole once it is cut',
                    _whole_when_cut(shipped, contents))
        yield judge('make report gives a stripped function one box',
                    _misnamed(shipped, staging, contents))
        yield judge("the kernel counts musl's stacks as whole",
                    _miscounted((scratch / 'counters').read_text()))


def _miscounted(counters: str) -> str:
    user = {name: int(count) for name, count
            in re.findall(r'^(\w+) +(\d+)', counters, re.M)}
    whole = user['end_complete'] + user['finished_later']
    right = whole >= MIN_SHARE * user['walks'] >= MIN_SAMPLES
    return '' if right else counters


def record_router(settings: Settings, staging: Path, into: Path) -> Recording:
    guest = profile.perf_guest(settings.with_default(ICOUNT='1'), [])
    root = scene.root_with(guest.root, staging,
                           Compiler.native_to(settings.target))
    guest = replace(guest, root=root, files={
        **guest.files, '/root/router.sh': scene.WORKLOADS / 'router.sh'})
    if trouble := profile.record(settings, guest, COMMAND, into):
        raise LabError(trouble)
    guest.copy_root(into / 'symfs')
    for path in staging.rglob('*'):
        if path.is_file() and not path.is_symlink():
            cache.update(into / 'symfs' / path.relative_to(staging),
                         sstripped(path))
    return Recording.left_by_run(into)


def _whole_when_cut(source: Recording, contents: Contents) -> str:
    """Cut at each user frame.  Without any, a task may be inside an exec."""
    cut = [sample._replace(frames=sample.frames[:length])
           for sample in contents.script.samples for length in range(
               naming.kernel_depth(sample.frames) + 1, len(sample.frames))]
    found = stacks.build(source, replace(contents, script=Script(
        cut, contents.script.kernel_mappings)))
    return ' '.join({stack.last for stack in found.samples
                     if stack.end.is_whole})


def _misnamed(shipped: Recording, staging: Path, contents: Contents) -> str:
    """The frames whose function begins elsewhere than its symbol says."""
    samples = set(contents.script.samples)
    found, true = (naming.Namer(source, contents, samples) for source
                   in (shipped, replace(shipped, symfs=staging)))
    pairs = [(ours, theirs) for sample in samples for ours, theirs
             in zip(found.calls(sample), true.calls(sample)) if theirs.program]
    wrong = [theirs.name for ours, theirs in pairs
             if ours.function_start != theirs.function_start]
    if pairs and len(wrong) <= (1 - MIN_SHARE) * len(pairs):
        return ''
    return f'{len(wrong)} of {len(pairs)} frames: {" ".join(set(wrong))}'
