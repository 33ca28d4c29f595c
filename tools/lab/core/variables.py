# SPDX-License-Identifier: GPL-2.0
"""The names that may follow "make", and refusing any other."""

import difflib
from fnmatch import fnmatchcase
from typing import Iterable

from lab.core import process
from lab.core.errors import LabError, nearest
from lab.core.settings import Settings

# Set by the Makefile: the names on its command line.
GIVEN = 'LAB_GIVEN'
OURS = '''
    ABI APPEND ARCHES ARGS CACHE CLANG CMD COVERAGE CPUS CROSS_COMPILE DATA
    DEBUG_FILES DECODERS DURATION EXAMPLE FILES FLAGS GOALS ICOUNT KALLSYMS
    LINUX LINUX_VERSION METHODS NO_INSTALL OUT PACKAGES PATCHED_PERF PROGRAMS
    QEMU RECORD REVISION RUNS SAMPLES SAMPLY SIGNOFF SKIP STOCK SYMFS TARGET
    TESTS TIMEOUT TREE V VARIANT VMLINUX
'''.split()
# make's own, and the environment that the commands read or pass on.
AMBIENT = (*process.INHERITED, *'''
    .* MAKE* MFLAGS GNUMAKEFLAGS SHELL VPATH GPATH CURDIR SUFFIXES
    GIT_* PYTHON* XDG_* LANG LANGUAGE LC_* TZ
'''.split())
# Passed by habit, or by a script that also builds kernels.
KBUILD = '''
    ARCH SUBARCH O M W C CF CHECK LLVM LLVM_IAS CC CPP CXX LD AS AR NM STRIP
    OBJCOPY OBJDUMP READELF PAHOLE RUSTC HOST* KBUILD_* KCONFIG_* INSTALL_*
    KCFLAGS KAFLAGS KCPPFLAGS KRUSTFLAGS CFLAGS* AFLAGS* LDFLAGS* EXTRA_CFLAGS
    USERCFLAGS USERLDFLAGS LOCALVERSION KERNELRELEASE CROSS32_COMPILE
    CROSS_COMPILE_COMPAT CCACHE_* SOURCE_DATE_EPOCH
'''.split()
IN_PLACE_OF_KBUILDS = {'ARCH': 'ARCHES or TARGET', 'O': 'OUT or CACHE',
                       'CC': 'CROSS_COMPILE or CLANG', 'LLVM': 'CLANG'}


def _is_among(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def check(settings: Settings) -> None:
    """Before any work, so that a slip costs no kernel build."""
    # An outer make hands down its whole command line, whatever that holds.
    is_nested = settings.get('MAKELEVEL', '1') != '1'
    for name in sorted(settings.get(GIVEN).split()):
        if name == 'OUT':
            settings.directory(name)
        if name in OURS or _is_among(name, AMBIENT):
            continue
        if _is_among(name, KBUILD):
            ours = IN_PLACE_OF_KBUILDS.get(name)
            process.say(f'note: {name} is not passed on to Kbuild'
                        + (f'; use {ours}' if ours else ''))
        elif not is_nested or difflib.get_close_matches(name.upper(), OURS,
                                                        cutoff=0.81):
            raise LabError(f'no command reads {name}; did you mean '
                           f'{nearest(name.upper(), OURS)}?')
