# SPDX-License-Identifier: GPL-2.0
"""libelf, libdw and libtraceevent for perf to link against.

Either recipe fills a directory with usr/include and usr/lib/TRIPLET.
"""

from pathlib import Path

from lab.build import cross_build
from lab.build.compiler import Compiler
from lab.build.cross_build import Build
from lab.core import apt, cache, process

# libdw unwinds MIPS from 0.192 on.  Debian's static archives of that version
# lack a symbol, so these are linked as shared libraries.
BINARIES = (
    *(f'{name}/{apt.BACKPORTS}'
      for name in ('libdw1', 'libdw-dev', 'libelf1', 'libelf-dev')),
    'libtraceevent1', 'libtraceevent-dev', 'zlib1g', 'zlib1g-dev', 'libzstd1',
    'libzstd-dev', 'liblzma5', 'libbz2-1.0')

# libdw.a, last, takes in the objects of the five before it.
ELFUTILS_ARCHIVES = (
    'lib/libeu.a', 'libelf/libelf.a', 'libcpu/libcpu.a',
    'backends/libebl_backends.a', 'libebl/libebl.a', 'libdwelf/libdwelf.a',
    'libdwfl/libdwfl.a', 'libdw/libdw.a')


def from_debian(arch: str, compiler: Compiler, into: Path) -> None:
    """Debian's shared libraries, for an architecture that it has."""
    with cache.scratch() as downloads:
        apt.download_for(arch, BINARIES, downloads)
        for package in downloads.glob('*.deb'):
            process.output(['dpkg-deb', '-x', package, into])
    # One directory, whose links do not lead out to the host's libraries.
    libdir = compiler.libdir(into)
    for path in [*into.glob('lib/*/*.so*'), *into.glob('usr/lib/*/*')]:
        if path.parent != libdir:
            libdir.mkdir(exist_ok=True)
            path.rename(libdir / path.name)
    for link in [path for path in libdir.iterdir() if path.is_symlink()]:
        name = link.readlink().name
        link.unlink()
        link.symlink_to(name)


def from_source(compiler: Compiler, into: Path) -> None:
    """Static libraries, for any compiler that has glibc."""
    apt.install(['m4', 'gawk'])
    (compiler.libdir(into) / 'pkgconfig').mkdir(parents=True)
    for package, recipe in (('zlib', _zlib), ('elfutils', _elfutils),
                            ('libtraceevent', _libtraceevent)):
        with cross_build.unpack(package, compiler, into) as build:
            recipe(build)


def _zlib(build: Build) -> None:
    build.run('env', 'CFLAGS=-O1', './configure', '--static')
    build.run('make', process.jobs(), 'libz.a')
    build.keep(build.libdir, 'libz.a')
    build.keep(build.include, 'zlib.h', 'zconf.h')


def _elfutils(build: Build) -> None:
    build.run(
        './configure', f'--host={build.compiler.triplet}',
        *(f'--disable-{feature}' for feature in (
            'debuginfod', 'libdebuginfod', 'demangler', 'nls',
            'dependency-tracking', 'symbol-versioning')),
        '--without-bzlib', '--without-lzma', '--without-zstd',
        'CFLAGS=-O0 -U_FORTIFY_SOURCE -Wno-error',
        f'CPPFLAGS=-I{build.include}', f'LDFLAGS=-L{build.libdir}')
    for archive in map(Path, ELFUTILS_ARCHIVES):
        build.run('make', process.jobs(), '-C', archive.parent, archive.name)
    # libelf.a needs this object, which elfutils leaves out of it.
    build.run(f'{build.compiler.cross}ar', 'rs', 'libelf/libelf.a',
              'lib/eu-search.o')
    build.keep(build.libdir, 'libelf/libelf.a', 'libdw/libdw.a')
    build.keep(build.libdir / 'pkgconfig', 'config/lib*.pc')
    build.keep(build.include, 'libelf/libelf.h', 'libelf/gelf.h',
               'libdw/dwarf.h')
    build.keep(build.include / 'elfutils', 'version.h', 'libdw/libdw.h',
               'libdwfl/libdwfl.h', 'libdwelf/libdwelf.h')
    # A static perf names these whether or not libdw uses them.
    for unused in ('lzma', 'bz2', 'zstd'):
        (build.libdir / f'lib{unused}.a').write_text('!<arch>\n')


def _libtraceevent(build: Build) -> None:
    build.run('make', process.jobs(), f'CC={build.compiler.command}',
              f'AR={build.compiler.cross}ar', 'EXTRA_CFLAGS=-O0',
              'prefix=/usr', f'libdir_relative=lib/{build.compiler.triplet}',
              'libtraceevent.a', build.source / 'libtraceevent.pc')
    build.keep(build.libdir, 'lib/libtraceevent.a')
    build.keep(build.libdir / 'pkgconfig', 'libtraceevent.pc')
    build.keep(build.include / 'traceevent', 'include/traceevent/*.h')
