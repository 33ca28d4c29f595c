# SPDX-License-Identifier: GPL-2.0
"""The series' perf, for this machine or a guest.

A build is a directory that works from anywhere: perf, the libraries it needs
in lib/ unless it is static, and its shell tests in tests/shell/.
"""

import re
import shutil
from pathlib import Path

from lab.build import perf_libraries, toolchain
from lab.build.compiler import Compiler
from lab.core import apt, cache, process
from lab.core.settings import Settings
from lab.series import linux, overlay, patch, source

GUEST_DIRECTORY = '/opt/perf'
OBJECTS = 'objects'
PYTHON = 'PYTHON=/usr/bin/python3'
LEFT_OUT = (
    'AIO', 'BABELTRACE2', 'CAPSTONE', 'DEMANGLE', 'JEVENTS', 'JVMTI', 'LIBBPF',
    'LIBDEBUGINFOD', 'LIBLLVM', 'LIBNUMA', 'LIBPFM4', 'LIBPYTHON', 'LZMA',
    'PERF_READ_VDSO32', 'PERF_READ_VDSOX32', 'RUST', 'SDT', 'SHELLCHECK',
    'SLANG',
    # 6.12's perf would take these from this machine, and a guest lacks them.
    'LIBAUDIT', 'LIBBABELTRACE', 'LIBCAP', 'LIBCRYPTO', 'LIBPERL', 'LIBUNWIND')
# DEBUG=1 is perf's only way not to use -O3, which takes several times longer.
OPTIONS = ('DEBUG=1', 'WERROR=0', 'BUILD_BPF_SKEL=0', 'PKG_CONFIG=pkg-config',
           *(f'NO_{feature}=1' for feature in LEFT_OUT))


def for_host(settings: Settings, last: patch.Patch | None = None) -> Path:
    """The perf program for this machine, without the patches after `last`.

    With `last`, it has Python too, and the list of its objects beside it.
    """
    apt.install(toolchain.KBUILD_PACKAGES)
    triplet = process.output(['gcc', '-dumpmachine']).strip()
    debian = process.output(['dpkg', '--print-architecture']).strip()
    compiler = Compiler(f'{triplet}-', (), toolchain.ccache_environment())
    arch = 'x86' if debian in ('amd64', 'i386') else ''
    return _build(settings, compiler, arch, debian, last) / 'perf'


def for_guest(settings: Settings) -> Path:
    """The perf program for TARGET; static where Debian has no port."""
    target = settings.target
    compiler = Compiler.native_to(target)
    return _build(settings, compiler, target.arch, target.debian) / 'perf'


def guest_files(settings: Settings) -> dict[str, Path | bytes]:
    """What puts it in a guest, ahead of Debian's in PATH."""
    return {GUEST_DIRECTORY: for_guest(settings).parent,
            '/usr/local/bin/perf':
                f'#!/bin/sh\nexec {GUEST_DIRECTORY}/perf "$@"\n'.encode()}


def without_noise(output: str) -> str:
    """Drop what perf record says of any perf or kernel that lacks BPF."""
    return re.sub(r"^(ERROR: .* without libbpf support"
                  r"|Couldn't synthesize bpf events)\.\n", '', output,
                  flags=re.M)


def patches_to_perf(base: linux.Linux) -> list[patch.Patch]:
    return [each for each in base.patches()
            if any(path.startswith('tools/perf/')
                   for path in overlay.touched([each]))]


def _build(settings: Settings, compiler: Compiler, arch: str,
           debian: str, last: patch.Patch | None = None) -> Path:
    base = linux.choose(settings)
    if base.version != patch.NEWEST and not last:
        # Only the newest series has all our fixes; perf runs on any kernel.
        base = linux.choose(settings.but(LINUX='', LINUX_VERSION=''))
    patches = patches_to_perf(base)
    if last:
        del patches[patches.index(last) + 1:]
    # Shared by all checkouts, so that a change rebuilds only what it touches.
    work = cache.root() / 'perf' / base.path.name / (
        compiler.name + '-steps' * bool(last))
    options = [PYTHON if last and each == 'NO_LIBPYTHON=1' else each
               for each in OPTIONS]
    key = cache.digest(tuple(options), [
        (each.diff, [each.content(path) for path in each.new_files])
        for each in patches])

    def fill(into: Path) -> None:
        apt.install(['pkg-config', *['python3-dev'] * bool(last)])
        libraries = cache.entry(work / 'libs', lambda empty: (
            perf_libraries.from_debian(debian, compiler, empty) if debian
            else perf_libraries.from_source(compiler, empty)))
        tree = source.linked(base, work.with_name(f'{work.name}.source'))
        with cache.lock(tree):
            source.sync(base, tree, patches)
            _make(compiler, arch, tree, work, options, static=not debian)
            if last:
                (into / OBJECTS).write_text('\n'.join(_linked(work / 'build')))
            shutil.copy(work / 'build' / 'perf', into)
            shutil.copytree(tree / 'tools/perf/tests/shell',
                            into / 'tests' / 'shell')
        for library in compiler.libdir(libraries).glob('lib*.so.*'):
            # Under the name that the loader looks for, and no other.
            if library.is_symlink():
                (into / 'lib').mkdir(exist_ok=True)
                shutil.copy(library, into / 'lib')

    return cache.entry(work / f'perf-{key}', fill)


def _linked(build: Path) -> set[str]:
    """The objects that perf's build has gathered, directory by directory."""
    # A command gives either whole paths, or names in its own directory.
    return {str((record.parent / word).relative_to(build))
            for record in build.rglob('.perf*-in.o.cmd')
            for word in record.read_text().partition(':=')[2].split()
            if word.endswith('.o')}


def _make(compiler: Compiler, arch: str, tree: Path, work: Path,
          options: list[str], *, static: bool) -> None:
    libraries, out = work / 'libs', work / 'build'
    libdir = compiler.libdir(libraries)
    # In a file, as no quoting gets a "$" through all of perf's makefiles.
    cache.update(out / 'rpath', b'-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib')
    linking = ('-static' if static
               else f'@{out}/rpath -Wl,-rpath-link,{libdir}')
    include = libraries / 'usr' / 'include'
    process.step(
        f'Building perf for {compiler.triplet}',
        ['make', process.jobs(), '-C', tree / 'tools' / 'perf',
         '-f', 'Makefile.perf', f'O={out}', *options,
         *([f'ARCH={arch}'] if arch else []),
         f'CROSS_COMPILE={compiler.cross}', f'CC={compiler.command}',
         f'EXTRA_CFLAGS=-isystem {include} '
         f'-isystem {include / compiler.triplet}',
         f'LDFLAGS={linking} -s -L{libdir}', out / 'perf'],
        work / 'make.log',
        env={**compiler.env, 'PKG_CONFIG_LIBDIR': str(libdir / 'pkgconfig'),
             'PKG_CONFIG_SYSROOT_DIR': str(libraries)})
