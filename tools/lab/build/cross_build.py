# SPDX-License-Identifier: GPL-2.0
"""Building Debian's source packages for a machine that Debian lacks."""

import contextlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from lab.build.compiler import Compiler
from lab.core import apt, cache, process

# Debian 12's elfutils is too old to unwind MIPS.
SUITE = 'trixie'


@dataclass(frozen=True)
class Build:
    """One package's unpacked source, on its way into a directory."""
    compiler: Compiler
    source: Path
    into: Path

    @property
    def libdir(self) -> Path:
        return self.compiler.libdir(self.into)

    @property
    def include(self) -> Path:
        return self.into / 'usr' / 'include'

    def run(self, *command: str | Path) -> None:
        name, compiler = self.source.name, self.compiler
        process.step(
            f'Building {name} for {compiler.triplet}', command,
            cache.private() / 'logs' / f'{name}-{compiler.triplet}.log',
            cwd=self.source,
            env={**compiler.env, 'CC': compiler.command,
                 'AR': f'{compiler.cross}ar', 'CHOST': compiler.triplet})

    def keep(self, directory: Path, *patterns: str) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        for pattern in patterns:
            for path in self.source.glob(pattern):
                shutil.copy(path, directory)


@contextlib.contextmanager
def unpack(package: str, compiler: Compiler, into: Path) -> Iterator[Build]:
    """A package's upstream source, removed when the block ends."""
    apt.install(['bzip2', 'xz-utils'])
    download = cache.entry(
        cache.root() / 'sources' / f'{package}-{SUITE}',
        lambda empty: apt.download_upstream([package], SUITE, empty))
    with cache.scratch() as work:
        source = work / package
        source.mkdir()
        process.output(['tar', '-xf', min(download.glob('*.orig.tar.*')),
                        '-C', source, '--strip-components=1'])
        yield Build(compiler, source, into)
