# SPDX-License-Identifier: GPL-2.0
"""The compiler for one ABI of a target."""

from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from lab.build import toolchain
from lab.core import apt, cache, process
from lab.core.target import Abi, Target


@dataclass(frozen=True)
class Compiler:
    cross: str                  # the prefix, as in "mips-linux-gnu-"
    cflags: tuple[str, ...]
    env: Mapping[str, str]      # to run it in

    @classmethod
    def of(cls, target: Target, abi: Abi) -> 'Compiler':
        """Installed, if it was not."""
        apt.install(abi.packages)
        return cls(abi.cross or target.cross, tuple(abi.cflags),
                   toolchain.prepare(target))

    @classmethod
    def native_to(cls, target: Target) -> 'Compiler':
        return cls.of(target, target.abis[0])

    @property
    def name(self) -> str:
        """Tells its output from another compiler's, in a path."""
        return self.triplet + ''.join(self.cflags).replace('=', '-')

    @property
    def triplet(self) -> str:
        return self.cross.removesuffix('-')

    @property
    def command(self) -> str:
        return ' '.join(['ccache', f'{self.cross}gcc', *self.cflags])

    def libdir(self, libraries: Path) -> Path:
        return libraries / 'usr' / 'lib' / self.triplet

    def single_file(self, source: Path, flags: Sequence[str]) -> Path:
        """Build a program of ours, with CFI."""
        tool = 'g++' if source.suffix == '.cc' else 'gcc'
        command = [f'{self.cross}{tool}', '-O2', '-g1', '-Wall', *self.cflags]
        inputs = [path.read_bytes()
                  for path in [source, *sorted(source.parent.glob('*.h'))]]

        def build(into: Path) -> None:
            if tool == 'g++':
                apt.install(['g++' if self.triplet == 'x86_64-linux-gnu'
                             else f'g++-{self.triplet}'])
            process.output([*command, '-o', into / source.stem, source,
                            *flags], env=self.env)

        name = f'{source.stem}-{cache.digest(command, flags, inputs)}'
        return cache.entry(cache.root() / 'programs' / name,
                           build) / source.stem
