# SPDX-License-Identifier: GPL-2.0
"""Workloads like those of real systems, from systems.toml."""

import math
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import debian, firmware
from lab.build.compiler import Compiler
from lab.core import apt, cache, process
from lab.core.settings import Settings
from lab.core.target import Target
from lab.guest.guest import shell
from lab.measure import scene
from lab.measure.scene import WORKLOADS, Scene
from lab.series import linux

# In nanoseconds: 125,000 instructions, which is 4 kHz on a 500 MIPS board.
PERIOD = 2000003
FOR_EVER = 1_000_000


@dataclass(frozen=True)
class Workload:
    name: str
    command: list[str]
    rounds: int                 # that "make bench" times
    # "make compare" samples so many times more seldom, to get past start-up.
    stride: int = 1
    packages: list[str] = field(default_factory=list)
    debug_packages: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)    # put in /usr/src
    build: str = ''             # "firmware", or a file in workloads/
    firmware_flags: list[str] = field(default_factory=list)
    headers: str = ''           # the package that a C file needs them from
    library: str = ''           # and what it links with
    judge: str = 'cfi'
    c_from_debian: bool = False     # so some ports have no CFI for it
    memory_mb: int = 0          # if less than the target's
    proof: str = ''             # a script; see Scene.proofs
    spread: float = 0.1
    max_slowdown: float = math.inf      # in per cent

    def command_for(self, target: Target, rounds: int) -> list[str]:
        return [*(word.format(debian=target.debian) for word in self.command),
                str(rounds)]

    def judge_on(self, target: Target) -> str:
        if self.c_from_debian and not target.ships_cfi:
            return 'calls'
        return self.judge if self.judge in ('cfi', *target.runtime_judges) \
            else 'calls'

    def obstacle(self, target: Target) -> str:
        """Why it cannot run on a target, if it cannot."""
        if not target.debian:
            return 'Debian 12 has no such port'
        if set(self.packages) & set(target.missing_packages):
            return f'Debian 12 does not have it for {target.debian}'
        return ''


def catalogue() -> dict[str, Workload]:
    table = tomllib.loads(Path(__file__).with_suffix('.toml').read_text())
    return {name: Workload(name, **fields) for name, fields in table.items()}


def prepare(settings: Settings, workload: Workload) -> Scene:
    target = settings.target
    root = debian.root(target, workload.packages)
    truth = debian.debug_roots(target, ['libc6-dbg', *workload.debug_packages])
    files = {'/root': WORKLOADS} | {f'/usr/src/{name}': debian.source(name)
                                    for name in workload.sources}
    if workload.build.endswith('.java'):
        files['/opt'] = _classes(WORKLOADS / workload.build)
    elif workload.build:
        built = _program(settings, workload, root)
        root = scene.root_with(root, built, Compiler.native_to(target))
        truth.insert(0, built)
    return Scene(
        workload.name, workload.command_for(target, FOR_EVER), root, files,
        truth, judge=workload.judge_on(target),
        recorder_options=[f'-p{PERIOD * workload.stride}'],
        needs_system=True,
        memory_mb=workload.memory_mb and (workload.memory_mb
                                          + target.extra_memory_mb),
        spread=workload.spread,
        proofs=[shell(workload.proof)] if workload.proof else [])


def _program(settings: Settings, workload: Workload, root: Path) -> Path:
    """A tree with what the workload runs besides Debian's packages."""
    target, source = settings.target, WORKLOADS / workload.build
    if workload.build == 'firmware':
        return firmware.tree(linux.choose(settings), target,
                             workload.firmware_flags)
    if source.suffix == '.go':
        program = _go(source, target)
    else:
        program = Compiler.native_to(target).single_file(
            source, ['-pthread', *_library_flags(target, workload, root)])
    return scene.tree_of(program, f'/opt/{source.stem}')


def _library_flags(target: Target, workload: Workload,
                   root: Path) -> list[str]:
    if not workload.library:
        return []
    include = debian.debug_roots(target, [workload.headers])[0] / 'usr/include'
    library = next(root.glob(f'usr/lib/*/{workload.library}'))
    return [f'-I{include}', f'-I{include / library.parent.name}',
            '-Wl,--allow-shlib-undefined', str(library)]


def _go(source: Path, target: Target) -> Path:
    def build(into: Path) -> None:
        apt.install(['golang-go'])
        process.step(
            f'Building {source.name} for {target.goarch}',
            ['/usr/bin/go', 'build', '-o', into / source.stem, source],
            cache.private() / 'logs' / 'go.log',
            env={'GOARCH': target.goarch, 'CGO_ENABLED': '0',
                 'GOCACHE': str(cache.root() / 'go')})

    name = f'{source.stem}-{cache.digest(target.goarch, source.read_bytes())}'
    return cache.entry(cache.root() / 'programs' / name, build) / source.stem


def _classes(source: Path) -> Path:
    def build(into: Path) -> None:
        apt.install(['openjdk-17-jdk-headless'])
        process.output(['javac', '--release', '17', '-d', into, source])

    name = f'{source.stem}-{cache.digest(source.read_bytes())}'
    return cache.entry(cache.root() / 'programs' / name, build)
