# SPDX-License-Identifier: GPL-2.0
"""The C-SKY toolchain, with a glibc for the CK860, which has no hi and lo.

libgcc stays the CK810's, so a program cannot multiply floating-point numbers.
"""

from pathlib import Path

from lab.build import csky_toolchain
from lab.core import apt, cache, process


def _fill(prefix: Path) -> None:
    process.output(['cp', '-a', f'{csky_toolchain.ensure().parent}/.', prefix])
    apt.install(csky_toolchain.HOST_PACKAGES)
    with cache.scratch() as work:
        build = csky_toolchain.Build(work, prefix)
        build.unpack(['glibc'])
        build.glibc_headers(f'CC={csky_toolchain.TRIPLE}-gcc -mcpu=ck860')
        build.glibc()


def ensure() -> Path:
    """The directory with the compiler, which is built if need be."""
    name = f'{csky_toolchain.TRIPLE}-ck860'
    return cache.entry(cache.root() / 'toolchains' / name, _fill) / 'bin'
