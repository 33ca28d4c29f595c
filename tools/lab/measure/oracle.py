# SPDX-License-Identifier: GPL-2.0
"""Building and running the tools in tools/testing/unwind that judge chains."""

import functools
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from lab.build import toolchain
from lab.build.kernel import Kernel
from lab.core import apt, cache, process
from lab.series.linux import Linux

TOOLS = cache.CHECKOUT / 'tools' / 'testing' / 'unwind'
LIVE = TOOLS / 'live'


@dataclass(frozen=True)
class Score:
    exact: int
    cut: int
    wrong: int
    no_truth: int
    bytes: int                  # of an average sample
    faults: Counter[str]        # where the chains that are not exact go astray

    @property
    def judged(self) -> int:
        return self.exact + self.cut + self.wrong

    @property
    def samples(self) -> int:
        return self.judged + self.no_truth


@functools.cache
def host_tool(linux: Linux, name: str) -> Path:
    apt.install([*toolchain.KBUILD_PACKAGES, 'libdw-dev'])
    into = cache.private() / 'oracle'
    with cache.lock(into):
        process.step(f'Building {name}',
                     ['make', process.jobs(), '-C', TOOLS, f'O={into}',
                      f'KSRC={linux.path}', 'CC=ccache gcc', 'CFLAGS=-O2',
                      'SANITIZE=', into / name],
                     cache.private() / 'logs' / 'oracle.log',
                     env=toolchain.ccache_environment())
    return into / name


def stack_tap(kernel: Kernel) -> Path:
    """The module that adds the kernel stack to samples."""
    sources = [LIVE / name for name in ('Kbuild', 'stack_tap.c', 'format.h')]
    return kernel.modules('tap', sources) / 'stack_tap.ko'


def keep_vmlinux(kernel: Kernel, into: Path) -> Path:
    """A copy, since another run may rebuild the kernel."""
    into.mkdir(parents=True, exist_ok=True)
    with cache.lock(kernel.directory):
        return Path(shutil.copy(kernel.vmlinux, into))


def judge(tool: Path, recording: Path, options: Sequence[str | Path]) -> Score:
    return parse(process.output([tool, '-l', *options, '--', recording]))


def lay_out(recording: Path, shipped: Sequence[Path], symfs: Path) -> None:
    """The files that an off-line unwinder is given."""
    symfs.mkdir()
    for tree in shipped:
        process.output(['cp', '-alf', f'{tree}/.', symfs])
    vdso = recording.with_name(f'{recording.name}.vdso')
    if vdso.exists():
        shutil.copy(vdso, symfs / 'vdso')


def judge_dwarf(tool: Path, recording: Path, options: Sequence[str],
                perf: Path, shipped: Sequence[Path]) -> Score:
    """What perf's own unwinder makes of the samples, given these trees."""
    with cache.scratch() as scratch:
        symfs, data = scratch / 'symfs', scratch / 'perf.data'
        lay_out(recording, shipped, symfs)
        process.output([tool, '-w', data, *options, '--', recording])
        script = recording.with_name(f'{recording.name}.script')
        script.write_text(process.output(
            [perf, 'script', '-i', data, f'--symfs={symfs}', '--no-inline',
             '-F', 'pid,ip']))
    return judge(tool, recording, [*options, '-s', script])


def parse(output: str) -> Score:
    *faults, total = output.splitlines()
    counts = {name.replace('-', '_'): int(value) for name, _, value
              in (word.partition('=') for word in total.split()[1:])}
    return Score(faults=Counter(faults), **counts)
