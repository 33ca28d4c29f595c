# SPDX-License-Identifier: GPL-2.0
"""binutils, GCC and glibc for C-SKY, which Debian ships only as source."""

import os
import time
from pathlib import Path
from typing import Sequence

from lab.core import apt, cache, process
from lab.core.settings import Settings
from lab.series import linux

TRIPLE = 'csky-linux-gnuabiv2'
SOURCES = {'binutils': 'binutils-source', 'gcc': 'gcc-12-source',
           'glibc': 'glibc-source'}
HOST_PACKAGES = ('g++', 'gawk', 'xz-utils', 'zlib1g-dev', 'libgmp-dev',
                 'libmpfr-dev', 'libmpc-dev')
SECONDS_IN_A_WEEK = 7 * 24 * 3600

TOOL_OPTIONS = (
    f'--target={TRIPLE}', '--disable-nls', '--disable-multilib',
    '--disable-werror', '--with-system-zlib',
    # Most of the speed of -O2, in much less time.
    'CFLAGS=-O1', 'CXXFLAGS=-O1')
BINUTILS_OPTIONS = ('--disable-gdb', '--disable-gprof', '--disable-gprofng',
                    '--disable-libctf', '--disable-plugins')
GCC_OPTIONS = (
    '--enable-languages=c', '--with-cpu=ck810', '--with-endian=little',
    '--with-float=soft', '--with-glibc-version=2.36', '--without-isl',
    '--without-zstd',
    *(f'--disable-{part}' for part in (
        'shared', 'lto', 'plugin', 'analyzer', 'gcov', 'libssp', 'libgomp',
        'libatomic', 'libquadmath', 'libsanitizer')))
GLIBC_OPTIONS = (
    f'--host={TRIPLE}', '--prefix=/usr', '--disable-werror', '--disable-nscd',
    '--disable-crypt', '--disable-timezone-tools', '--without-selinux',
    'CXX=false', 'MAKEINFO=:', 'CFLAGS=-O2 -g1')
# Directories that add nothing to libc itself, and take minutes.
GLIBC_LEFT_OUT = ('iconvdata', 'localedata', 'support', 'conform', 'manual',
                  'po', 'nis', 'hesiod')


class Build:
    """The steps, which leave a toolchain that can be moved elsewhere."""

    def __init__(self, work: Path, prefix: Path) -> None:
        self.work = work
        self.prefix = prefix
        self.sysroot = prefix / 'sysroot'

    def run(self, title: str, part: str, command: process.Command) -> None:
        directory = self.work / f'build-{part}'
        directory.mkdir(exist_ok=True)
        process.step(f'C-SKY toolchain: {title}', command,
                     cache.private() / 'logs' / 'csky-toolchain.log',
                     cwd=directory,
                     env={'PATH': f'{self.prefix}/bin:{os.environ["PATH"]}'})

    def make(self, title: str, part: str, *arguments: str) -> None:
        self.run(title, part,
                 ['make', process.jobs(), 'MAKEINFO=true', *arguments])

    def unpack(self, parts: Sequence[str]) -> None:
        for part in parts:
            apt.download(SOURCES[part], apt.RELEASE, self.work)
        for deb in self.work.glob('*.deb'):
            process.output(['dpkg-deb', '-x', deb, self.work])
        for part in parts:
            archive, = self.work.glob(f'usr/src/*/{part}-*.tar.xz')
            (self.work / part).mkdir()
            self.run(f'unpacking {archive.name}', part,
                     ['tar', '-xf', archive, '-C', self.work / part,
                      '--strip-components=1'])

    def configure(self, part: str, options: Sequence[str]) -> None:
        self.run(f'configuring {part}', part,
                 [f'../{part}/configure', *options])

    def configure_tool(self, part: str, options: Sequence[str]) -> None:
        self.configure(part, [*TOOL_OPTIONS, f'--prefix={self.prefix}',
                              f'--with-sysroot={self.sysroot}', *options])

    def kernel_headers(self, source: Path) -> None:
        self.make('installing kernel headers', 'linux', f'-C{source}',
                  f'O={self.work}/build-linux', 'ARCH=csky',
                  f'INSTALL_HDR_PATH={self.sysroot}/usr', 'headers_install')

    def binutils(self) -> None:
        self.configure_tool('binutils', BINUTILS_OPTIONS)
        for verb in ('all', 'install'):
            self.make(f'binutils, {verb}', 'binutils', *(
                f'{verb}-{tool}' for tool in ('binutils', 'gas', 'ld')))

    def compiler(self) -> None:
        # GCC's limits.h goes on to the library's only if that is there now.
        (self.sysroot / 'usr/include/limits.h').touch()
        self.configure_tool('gcc', GCC_OPTIONS)
        # Debian leaves the manual out, so its check must never look due.
        stamp = self.work / 'build-gcc' / 'gcc' / 's-tm-texi'
        stamp.parent.mkdir(exist_ok=True)
        stamp.touch()
        os.utime(stamp, (time.time() + SECONDS_IN_A_WEEK,) * 2)
        self.make('building GCC, the longest step', 'gcc', 'all-gcc')
        self.make('installing GCC', 'gcc', 'install-gcc')

    def glibc_headers(self, *options: str) -> None:
        (self.work / 'build-glibc' / 'configparms').write_text(
            'build-programs=no\n')
        self.configure('glibc', [
            *GLIBC_OPTIONS, *options,
            f'--with-headers={self.sysroot}/usr/include'])
        self.make('installing glibc headers', 'glibc',
                  f'DESTDIR={self.sysroot}', 'install-bootstrap-headers=yes',
                  'install-headers')
        (self.sysroot / 'usr/include/gnu/stubs.h').touch()

    def libgcc(self) -> None:
        self.make('building libgcc', 'gcc', 'all-target-libgcc')
        self.make('installing libgcc', 'gcc', 'install-target-libgcc')

    def glibc(self) -> None:
        order = (self.work / 'build-glibc' / 'sysd-sorted').read_text()
        listed = order.partition('sorted-subdirs :=')[2]
        wanted = 'sorted-subdirs=' + ' '.join(
            name for name in listed.partition('\n')[0].split()
            if name not in GLIBC_LEFT_OUT)
        self.make('building glibc', 'glibc', wanted)
        self.make('installing glibc', 'glibc', wanted,
                  f'DESTDIR={self.sysroot}', 'install')


def _fill(prefix: Path) -> None:
    process.say('Building a C-SKY toolchain, once: about half an hour of CPU '
                'time.  CROSS_COMPILE=prefix uses your own instead.')
    apt.install(HOST_PACKAGES)
    with cache.scratch() as work:
        build = Build(work, prefix)
        build.unpack(list(SOURCES))
        build.kernel_headers(linux.choose(Settings(os.environ)).path)
        build.binutils()
        build.compiler()
        # libgcc needs glibc's headers, and glibc needs libgcc.
        build.glibc_headers()
        build.libgcc()
        build.glibc()


def ensure() -> Path:
    """The directory with the compiler, which is built if need be."""
    return cache.entry(cache.root() / 'toolchains' / TRIPLE, _fill) / 'bin'
