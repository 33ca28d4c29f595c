# SPDX-License-Identifier: GPL-2.0
"""A sparse that is new enough, and the warnings that it and W=1 give."""

import dataclasses
import re
from pathlib import Path
from typing import Sequence

from lab.build.kernel import Kernel
from lab.checks.tally import Case, judge
from lab.core import apt, cache, process
from lab.core.errors import LabError

CANARY = '''#include <linux/compiler.h>
int peek(int __user *p);
int peek(int __user *p) { return *p; }
'''
WARNING = re.compile(r'^(?:\.\./|\./)*(\S+?):\d+(?::\d+)?: '
                     r'((?:warning|error): .*)', re.M)


def program() -> Path:
    """Debian 12's is too old, and Kbuild would skip it without failing."""
    def build(into: Path) -> None:
        apt.install(['make', 'gcc', 'libc6-dev'])
        with cache.scratch() as scratch:
            apt.download('sparse', 'unstable', scratch, source=True)
            process.output(['tar', '--strip-components=1', '-xf',
                            *scratch.glob('*.orig.tar.*z')], cwd=scratch)
            process.step('Building sparse',
                         ['make', process.jobs(), 'CFLAGS=-O1', 'sparse'],
                         cache.private() / 'logs' / 'sparse.log', cwd=scratch)
            (scratch / 'sparse').rename(into / 'sparse')

    return cache.entry(cache.root() / 'tools' / 'sparse', build) / 'sparse'


class Checker:
    """Compiles with W=1 and sparse, beside a kernel's own build directory."""

    def __init__(self, kernel: Kernel) -> None:
        self._built = kernel.directory
        self._kernel = dataclasses.replace(kernel, directory=Path(
            f'{kernel.directory}-warnings'))
        self._flags = ['W=1', f'CHECK={program()}']

    def warnings(self, files: Sequence[str], *, recheck: bool) -> list[str]:
        """From those of the C files that the kernel's build linked.

        Without recheck, only from those that changed since the last call.
        """
        linked = process.output(['ar', 't', 'vmlinux.a'],
                                cwd=self._built).split()
        objects = [name for path in files if path.endswith('.c')
                   and (name := f'{path[:-2]}.o') in linked]
        if not objects:
            raise LabError(f'{self._built} has none of the files to check')
        self._kernel.configure()
        self._make(['prepare'])
        for name in objects if recheck else []:
            (self._kernel.directory / name).unlink(missing_ok=True)
        log = self._make(['C=1', *objects])
        return [found[0] for found in WARNING.finditer(log)]

    def canary(self) -> Case:
        """Show that sparse runs, on a fault that only it can see."""
        with cache.scratch() as scratch:
            (scratch / 'Kbuild').write_text('obj-m := canary.o\n')
            (scratch / 'canary.c').write_text(CANARY)
            log = self._make(['C=1', f'M={scratch}', 'canary.o'])
        return judge(f'sparse can fail on {self._kernel.target.name}',
                     '' if 'dereference of noderef expression' in log
                     else f'{log}\nsparse missed a planted fault')

    def _make(self, arguments: list[str]) -> str:
        return self._kernel.make(f'Checking {self._kernel}',
                                 [*self._flags, *arguments])


def essence(warning: str) -> tuple[str, str]:
    """A warning's file and text, which survive when lines move."""
    found = WARNING.match(warning)
    assert found
    return found[1], found[2]
