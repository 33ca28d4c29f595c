# SPDX-License-Identifier: GPL-2.0
"""A root with a shell and the usual tools, where Debian has no port."""

import re
from pathlib import Path

from lab.build import cross_build
from lab.build.compiler import Compiler
from lab.build.cross_build import Build
from lab.core import cache, process
from lab.core.target import Target

OPTIONS = '''
    STATIC LFS LONG_OPTS SHOW_USAGE ASH SH_IS_ASH BASH_IS_ASH ASH_BASH_COMPAT
    ASH_ECHO ASH_PRINTF ASH_TEST ASH_CMDCMD ASH_INTERNAL_GLOB ASH_JOB_CONTROL
    FEATURE_SH_MATH FEATURE_FANCY_ECHO FEATURE_FANCY_HEAD FEATURE_LS_RECURSIVE
    FEATURE_LS_SORTFILES FEATURE_GZIP_DECOMPRESS AWK CAT CHMOD CP CUT DD ECHO
    ENV FIND GREP GZIP HEAD LN LS MKDIR MKTEMP MV RM SED SEQ SLEEP SORT TAIL TR
    TRUE UNAME WC XARGS'''.split()


def root(target: Target) -> Path:
    """An unpacked root, fit for --symfs too.  Shared: never write to it."""
    compiler = Compiler.native_to(target)

    def assemble(into: Path) -> None:
        with cross_build.unpack('busybox', compiler, into) as build:
            install(build, OPTIONS)

    name = f'busybox-{compiler.name}-{cache.digest(OPTIONS)}'
    return cache.entry(cache.root() / 'roots' / name, assemble)


def install(build: Build, options: list[str]) -> None:
    make = ['make', process.jobs(), f'CROSS_COMPILE={build.compiler.cross}',
            f'CC={build.compiler.command}', 'HOSTCC=ccache gcc',
            'SKIP_STRIP=y', f'CONFIG_PREFIX={build.into}']
    build.run(*make, 'allnoconfig')
    config = build.source / '.config'
    text = config.read_text().replace('CONFIG_BASH_IS_NONE=y',
                                      '# CONFIG_BASH_IS_NONE is not set')
    config.write_text(re.sub(rf'# (CONFIG_({"|".join(options)})) is not set',
                             r'\1=y', text))
    # Takes the default of whatever those options make it ask.
    process.output([*make, 'oldconfig'], cwd=build.source, stdin='\n' * 1000,
                   env=build.compiler.env)
    build.run(*make, 'install')
