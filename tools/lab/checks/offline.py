# SPDX-License-Identifier: GPL-2.0
"""perf record --call-graph dwarf in a guest, unwound on the host."""

import dataclasses
from typing import Iterator

from lab.build import debian, perf_build
from lab.build.compiler import Compiler
from lab.checks.tally import Case, Outcome, judge
from lab.core import cache, process
from lab.core.settings import Settings
from lab.guest.guest import Job
from lab.measure import scene
from lab.profile import naming, profile, script

MIN_SAMPLES = 50
# The first frames, and then the same ones up to the C library's start code.
PATHS = {'user mode': ['leaf'], 'a system call': ['read']}
CALLERS = ['dynamic', 'main', '__libc_start_call_main']


def _name(frame: script.Frame) -> str:
    """The C library has several names for one function."""
    name = frame.symbol.partition('@')[0]
    return 'read' if name.endswith('_read') else name


def cases(settings: Settings) -> Iterator[Case]:
    target = settings.target
    if not target.debian:
        yield Case('--call-graph dwarf', Outcome.SKIP,
                   f'Debian has no port for {target.name}')
        return
    program = Compiler.native_to(target).single_file(
        scene.WORKLOADS / 'frames.c', ['-fno-optimize-sibling-calls'])
    guest = profile.perf_guest(settings.with_default(ICOUNT='1'), [])
    guest = dataclasses.replace(
        guest, files={**guest.files, '/opt/frames': program})
    with cache.scratch() as scratch:
        guest.run([Job(['perf', 'record', '--call-graph', 'dwarf', '-e',
                        'cpu-clock', '-c', '2000003', '--no-buildid',
                        '--no-bpf-event', '-o/out/perf.data', '/opt/frames']),
                   profile.SAVE_KALLSYMS], scratch)
        guest.copy_root(scratch / 'symfs')
        for tree in debian.debug_roots(target, ['libc6-dbg']):
            process.output(['cp', '-alf', f'{tree}/.', scratch / 'symfs'])
        samples = script.parse(process.output(
            [perf_build.for_host(settings), *script.ARGUMENTS,
             '-i', 'perf.data', *profile.SYMBOLS], cwd=scratch)).samples

    for place, first in PATHS.items():
        in_kernel, chains = place != 'user mode', []
        for sample in samples:
            depth = naming.kernel_depth(sample.frames)
            names = [_name(frame) for frame in sample.frames[depth:]]
            if names[:1] == first and bool(depth) == in_kernel:
                chains.append(names)
        # A chain that ends well has each frame once.
        bad = [' < '.join(names) for names in chains
               if names[1:4] != CALLERS or len(set(names)) < len(names)]
        yield judge(f'--call-graph dwarf gives {len(chains)} whole stacks '
                    f'from {place}', 'too few samples'
                    if len(chains) < MIN_SAMPLES else '\n'.join(bad))
