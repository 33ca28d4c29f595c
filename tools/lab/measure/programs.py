# SPDX-License-Identifier: GPL-2.0
"""Long-lived programs that can be built for any ABI, and where CFI is."""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from lab.build import debian, musl
from lab.build.compiler import Compiler
from lab.core import apt, cache, process
from lab.core.target import Abi, Target
from lab.measure import scene
from lab.measure.scene import WORKLOADS, Scene

RECIPE = WORKLOADS / 'programs.mk'
# Debian's source package, its binary package, and the program's path there.
DEBIAN = {
    'python3': ('', 'python3', '/usr/bin/python3'),
    'sqlite3': ('sqlite3', 'sqlite3', '/usr/bin/sqlite3'),
    'xz': ('xz-utils', 'xz-utils', '/usr/bin/xz'),
    'bash': ('bash', 'bash', '/bin/bash'),
    'perl': ('perl', 'perl-base', '/usr/bin/perl'),
}
ARGUMENTS: dict[str, list[str]] = {
    'python3': ['python3.py'],
    'sqlite3': [':memory:', '.read again.sql'],
    'xz': ['-2', '--stdout', *['text'] * 40],
    'bash': ['bash.sh'],
    'perl': ['perl.pl'],
    'c++': [],
}


def inputs() -> dict[str, Path | bytes]:
    """What the programs read, by its path in the guest."""
    pick = random.Random(1)
    words = [bytes(pick.choices(b'etaoinshrdlu', k=pick.randint(2, 9)))
             for _ in range(5000)]
    return {'/root': WORKLOADS,
            '/root/again.sql': b'.read sqlite3.sql\n' * 500,
            '/root/text': b' '.join(pick.choices(words, k=60000))}


@dataclass(frozen=True)
class Builder:
    """Takes Debian's own binary where it has CFI, else builds its source."""
    target: Target
    abi: Abi
    flags: list[str]

    @property
    def compiler(self) -> Compiler:
        return Compiler.of(self.target, self.abi)

    @property
    def has_port(self) -> bool:
        return bool(self.target.debian) and self.abi == self.target.abis[0]

    @property
    def uses_musl(self) -> bool:
        return not self.has_port and not self.target.ships_cfi

    def is_shipped(self, name: str) -> bool:
        return (self.has_port and not self.flags and name in DEBIAN
                and (self.target.ships_cfi or name == 'python3'))

    def obstacle(self, name: str) -> str:
        """Why a program cannot be had, if it cannot."""
        if name == 'python3' and not self.is_shipped(name):
            return "only Debian's own binary is used"
        if name in ('perl', 'c++') and self.uses_musl:
            return 'it is not built against musl'
        if name == 'c++' and self.target.toolchain:
            return 'there is no C++ compiler'
        return ''

    def prepare(self, name: str) -> Scene:
        target, root, truth = self.target, None, []
        shipped = self.is_shipped(name)
        if self.has_port:
            root = debian.root(target, [
                DEBIAN[name][1] if shipped else 'libstdc++6'], perf=False)
            truth = debian.debug_roots(target, ['libc6-dbg', *(
                ['python3.11-dbg'] if shipped and not target.ships_cfi
                else [])])
        path = DEBIAN[name][2] if shipped else f'/opt/{name}'
        if not shipped:
            truth.insert(0, scene.tree_of(self.build(name), path))
            root = scene.root_with(root, truth[0], self.compiler)
        return Scene(name, [path, *ARGUMENTS[name]], root, inputs(), truth,
                     judge=target.cxx_judge if name == 'c++' else 'cfi')

    def build(self, name: str) -> Path:
        flags = [*self.flags, *([] if self.has_port else ['-static']),
                 *(musl.flags(self.compiler) if self.uses_musl else [])]
        if name == 'c++':
            return self.compiler.single_file(WORKLOADS / 'threads.cc',
                                             ['-pthread', *flags])
        return self._from_debian_source(name, flags)

    def _from_debian_source(self, name: str, flags: list[str]) -> Path:
        compiler = self.compiler
        cpu = compiler.triplet.partition('-')[0]
        extra = ' '.join([*compiler.cflags, *flags])

        def build(into: Path) -> None:
            apt.install(['tcl'])
            source = debian.source(DEBIAN[name][0])
            # The recipe writes sqlite3's generated files into its source.
            with cache.lock(source), cache.scratch() as scratch:
                process.step(
                    f'Building {name} for {compiler.triplet} {extra}',
                    ['make', process.jobs(), '-f', RECIPE, f'bin/{name}',
                     f'SOURCES={source.parent}', f'TRIPLE={compiler.triplet}',
                     f'DEB_ARCH={self.target.nearest_port.get(cpu, cpu)}',
                     f'EXTRA={extra}'],
                    cache.private() / 'logs' / f'{name}.log', cwd=scratch,
                    env=compiler.env)
                shutil.copy(scratch / 'bin' / name, into)

        key = cache.digest(extra, RECIPE.read_bytes())
        return cache.entry(cache.root() / 'programs'
                           / f'{name}-{compiler.triplet}-{key}', build) / name
