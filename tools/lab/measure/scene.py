# SPDX-License-Identifier: GPL-2.0
"""A workload that is ready for a guest, with what a judge needs of it."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from lab.build import kconfig, kernel
from lab.build.compiler import Compiler
from lab.core import cache, process
from lab.core.settings import Settings
from lab.guest.guest import Files, Guest, Job

WORKLOADS = cache.LAB / 'measure/workloads'
TOOLS = cache.LAB / 'measure/bench'
SWITCH = '/proc/sys/kernel/unwind_code'


@dataclass(frozen=True)
class Scene:
    name: str
    command: list[str]          # runs for longer than any recording
    root: Path | None
    files: Files
    truth: list[Path] = field(default_factory=list)     # trees that have CFI
    judge: str = 'cfi'
    recorder_options: list[str] = field(default_factory=list)
    needs_system: bool = False
    cmdline: str = ''
    memory_mb: int = 0
    # Fail if the workload did not do what it is there for.
    proofs: list[Job] = field(default_factory=list)
    spread: float = 0           # the part by which its figures vary

    def guest(self, settings: Settings, tools: Sequence[Path]) -> Guest:
        """Builds the kernel.  Each of the tools goes in /opt."""
        if self.needs_system:
            settings = kconfig.with_system(settings)
        compiler = Compiler.of(settings.target, settings.abis[0])
        files = {f'/opt/{source.stem}': compiler.single_file(
            source, ['-static']) for source in [*tools, TOOLS / 'put.c']}
        guest = Guest.configured(settings, kernel.build(settings), self.root,
                                 {**self.files, **files})
        return dataclasses.replace(guest, name=self.name,
                                   memory_mb=self.memory_mb,
                                   cmdline=f'{self.cmdline} {guest.cmdline}')


def use_unwinder(on: bool) -> Job:
    """Off, a patched kernel takes its chains from the stock walkers."""
    return Job(['/opt/put', SWITCH, str(int(on))])


def tree_of(program: Path, guest_path: str) -> Path:
    """A tree with only this program in it."""
    name = f'tree-{cache.digest(program, guest_path)}'
    return cache.entry(
        cache.root() / 'programs' / name,
        lambda into: cache.update(into / guest_path.lstrip('/'),
                                  program.read_bytes(), executable=True))


def root_with(root: Path | None, programs: Path, compiler: Compiler) -> Path:
    """A root with a tree of programs on top, stripped as they are shipped."""
    def assemble(into: Path) -> None:
        process.output(['cp', '-a', f'{programs}/.', into])
        process.output([f'{compiler.cross}strip', *(
            path for path in into.rglob('*')
            if path.is_file() and not path.is_symlink())], env=compiler.env)
        if root:
            process.output(['cp', '-aln', f'{root}/.', into])

    return cache.entry(
        cache.root() / 'roots' / f'with-{cache.digest(root, programs)}',
        assemble)
