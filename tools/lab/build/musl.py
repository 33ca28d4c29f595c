# SPDX-License-Identifier: GPL-2.0
"""Debian's source of musl, built with CFI."""

from pathlib import Path

from lab.build import debian
from lab.build.compiler import Compiler
from lab.core import cache, process

LOADER = '/lib/ld-musl.so.1'


def build(compiler: Compiler) -> Path:
    """A tree with include/ and lib/; lib/libc.so is also the loader."""
    flags = ' '.join(['-g1', *compiler.cflags])

    def install(into: Path) -> None:
        configure = debian.source('musl') / 'configure'
        with cache.scratch() as scratch:
            for command in (
                    [str(configure), '--prefix=', '--disable-wrapper',
                     f'--target={compiler.triplet}', f'CFLAGS={flags}'],
                    ['make', process.jobs(), f'DESTDIR={into}', 'install']):
                process.step(f'Building musl for {compiler.triplet}', command,
                             cache.private() / 'logs' / 'musl.log',
                             cwd=scratch, env=compiler.env)

    return cache.entry(cache.root() / 'programs' / f'musl-{compiler.name}',
                       install)


def flags(compiler: Compiler) -> list[str]:
    """How to compile and link against it."""
    musl = build(compiler)
    return ['-nostdinc', f'-isystem{musl}/include', f'-B{musl}/lib',
            f'-L{musl}/lib']
