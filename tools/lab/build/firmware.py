# SPDX-License-Identifier: GPL-2.0
"""A router's programs as OpenWrt builds them: a small BusyBox, on musl."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from lab.build import busybox, debian, musl, selftest_build
from lab.build.compiler import Compiler
from lab.build.cross_build import Build
from lab.core import cache, process
from lab.core.target import Target
from lab.series.linux import Linux

DIRECTORY = 'opt/router'
OPTIONS = [*(name for name in busybox.OPTIONS if name != 'STATIC'),
           'HTTPD', 'FEATURE_HTTPD_CGI', 'WGET', 'INSTALL_NO_USR']


def tree(linux: Linux, target: Target, extra: Sequence[str] = ()) -> Path:
    """Not yet stripped.  The extra flags go to musl and BusyBox alike."""
    native = Compiler.native_to(target)
    # By the variable too, as BusyBox puts its own flags after the compiler's.
    compiler = replace(native,
                       cflags=(*native.cflags, *target.musl_cflags, *extra),
                       env={**native.env, 'EXTRA_CFLAGS': ' '.join(extra)})
    flags = ['-g1', '-Os', *target.firmware_cflags]

    def assemble(into: Path) -> None:
        headers = selftest_build.headers(linux, target.arch)
        against_musl = Compiler(compiler.cross, (
            *compiler.cflags, *flags, *musl.flags(compiler),
            f'-isystem{headers}', f'-Wl,-dynamic-linker,{musl.LOADER}'),
            compiler.env)
        with cache.scratch() as scratch:
            process.output(['cp', '-a', debian.source('busybox'), scratch])
            busybox.install(Build(against_musl, scratch / 'busybox',
                                  into / DIRECTORY), OPTIONS)
        (into / 'lib').mkdir()
        shutil.copy(musl.build(compiler) / 'lib/libc.so',
                    into / musl.LOADER[1:])

    name = f'firmware-{compiler.name}-{cache.digest(flags, OPTIONS)}'
    return cache.entry(cache.root() / 'programs' / name, assemble)
