# SPDX-License-Identifier: GPL-2.0
"""The programs that "make compare" samples, and where their CFI is."""

import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import debian, toolchain
from lab.core import apt, cache, process
from lab.core.target import Abi, Target

WORKLOADS = cache.LAB / 'measure/workloads'
RECIPE = WORKLOADS / 'programs.mk'
# Debian's source package, its binary package, and the program's path there.
DEBIAN = {
    'python3': ('', 'python3', '/usr/bin/python3'),
    'sqlite3': ('sqlite3', 'sqlite3', '/usr/bin/sqlite3'),
    'xz': ('xz-utils', 'xz-utils', '/usr/bin/xz'),
    'bash': ('bash', 'bash', '/bin/bash'),
    'perl': ('perl', 'perl-base', '/usr/bin/perl'),
}
ARGUMENTS: dict[str, list[str]] = {
    'python3': ['python3.py'],
    'sqlite3': [':memory:', '.read again.sql'],
    'xz': ['-2', '--stdout', *['text'] * 40],
    'bash': ['bash.sh'],
    'perl': ['perl.pl'],
    'c++': [],
}
# The port whose flags, and whose answers to Perl's Configure, suit a compiler.
PORTS = {'powerpc64le': 'ppc64el', 'powerpc64': 'ppc64', 'i686': 'i386',
         'x86_64': 'amd64', 'csky': 'mipsel', 'mipsisa32r6el': 'mipsel',
         'mipsisa64r6el': 'mips64el', 'mips64': 'ppc64'}


@dataclass
class Programs:
    """Some of ARGUMENTS, ready for a guest."""
    root: Path | None = None
    commands: dict[str, list[str]] = field(default_factory=dict)
    built: dict[str, Path] = field(default_factory=dict)    # not yet stripped
    debug_roots: list[Path] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)   # with the reason


@dataclass(frozen=True)
class Compiler:
    target: Target
    abi: Abi
    flags: list[str]

    @property
    def triple(self) -> str:
        return (self.abi.cross or self.target.cross).removesuffix('-')

    @property
    def environment(self) -> dict[str, str]:
        apt.install(self.abi.packages)
        return toolchain.prepare(self.target)

    def single_file(self, source: Path, flags: list[str]) -> Path:
        """Build a program of ours."""
        tool = 'g++' if source.suffix == '.cc' else 'gcc'
        command = [f'{self.triple}-{tool}', '-O2', '-g1', '-Wall',
                   *self.abi.cflags, *flags]
        inputs = [path.read_bytes()
                  for path in [source, *sorted(source.parent.glob('*.h'))]]

        def build(into: Path) -> None:
            process.output([*command, '-o', into / source.stem, source],
                           env=self.environment)

        name = f'{source.stem}-{cache.digest(command, inputs)}'
        return cache.entry(cache.root() / 'programs' / name,
                           build) / source.stem

    def from_debian_source(self, name: str) -> Path:
        cpu = self.triple.partition('-')[0]
        extra = ' '.join([*self.abi.cflags, *self.flags])

        def build(into: Path) -> None:
            apt.install(['dpkg-dev', 'tcl'])
            source = _source(DEBIAN[name][0])
            with cache.scratch() as scratch:
                process.step(
                    f'Building {name} for {self.triple} {extra}',
                    ['make', process.jobs(), '-f', RECIPE, f'bin/{name}',
                     f'SOURCES={source}', f'TRIPLE={self.triple}',
                     f'DEB_ARCH={PORTS.get(cpu, cpu)}', f'EXTRA={extra}'],
                    cache.private() / 'logs' / f'{name}.log', cwd=scratch,
                    env=self.environment)
                shutil.copy(scratch / 'bin' / name, into)

        key = cache.digest(extra, RECIPE.read_bytes())
        return cache.entry(cache.root() / 'programs'
                           / f'{name}-{self.triple}-{key}', build) / name

    def musl_flags(self) -> list[str]:
        """How to build against a musl with CFI."""
        flags = ' '.join(['-g1', *self.abi.cflags])

        def build(into: Path) -> None:
            apt.install(['dpkg-dev'])
            configure = _source('musl') / 'musl' / 'configure'
            with cache.scratch() as scratch:
                for command in (
                        [str(configure), '--prefix=', '--disable-shared',
                         f'--target={self.triple}', f'CFLAGS={flags}'],
                        ['make', process.jobs(), f'DESTDIR={into}',
                         'install']):
                    process.step(f'Building musl for {self.triple}', command,
                                 cache.private() / 'logs' / 'musl.log',
                                 cwd=scratch, env=self.environment)

        musl = cache.entry(cache.root() / 'programs' /
                           f'musl-{self.triple}-{cache.digest(flags)}', build)
        return ['-nostdinc', f'-isystem{musl}/include', f'-B{musl}/lib',
                f'-L{musl}/lib']


def _source(package: str) -> Path:
    """A directory with the package's source in it, under that name."""
    def unpack(into: Path) -> None:
        with cache.scratch() as scratch:
            apt.download(package, apt.RELEASE, scratch, source=True)
            process.output(['dpkg-source', '-x', next(scratch.glob('*.dsc')),
                            into / package], cwd=scratch)
        if package == 'sqlite3':
            process.step('Generating the source of sqlite3',
                         ['make', '-f', RECIPE, f'SOURCES={into}',
                          into / package / 'sqlite3.c'],
                         cache.private() / 'logs' / 'sqlite3.log')

    return cache.entry(cache.root() / 'programs' / f'source-{package}', unpack)


def inputs() -> dict[str, Path | bytes]:
    """What the programs read, by its path in the guest."""
    pick = random.Random(1)
    words = [bytes(pick.choices(b'etaoinshrdlu', k=pick.randint(2, 9)))
             for _ in range(5000)]
    return {'/root': WORKLOADS,
            '/root/again.sql': b'.read sqlite3.sql\n' * 500,
            '/root/text': b' '.join(pick.choices(words, k=60000))}


def debug_roots(target: Target, packages: list[str]) -> list[Path]:
    return [debian.unpacked(deb)
            for deb in apt.fetch_with_dependencies(target.debian, packages)
            if deb.name.partition('_')[0] in packages]


def prepare(target: Target, abi: Abi, flags: list[str],
            names: list[str]) -> Programs:
    """Debian's own binaries where they have CFI, else built from source."""
    programs = Programs()
    is_mips = target.arch == 'mips'
    if target.debian and abi == target.abis[0]:
        shipped = ['python3'] if is_mips else list(DEBIAN)
        programs.root = debian.root(
            target, ['libstdc++6', *(DEBIAN[name][1] for name in shipped)],
            perf=False)
        programs.debug_roots = debug_roots(
            target, ['libc6-dbg', *(['python3.11-dbg'] if is_mips else [])])
        if flags:
            shipped = []
    else:
        shipped, flags = [], [*flags, '-static']
        # Debian's static C library for MIPS has no CFI.
        if is_mips and names:
            flags += Compiler(target, abi, []).musl_flags()
            programs.skipped = {name: 'it is not built against musl'
                                for name in ('perl', 'c++') if name in names}
    if 'python3' in names and 'python3' not in shipped:
        programs.skipped['python3'] = "only Debian's own binary is used"
    if 'c++' in names and target.toolchain:
        programs.skipped['c++'] = 'there is no C++ compiler'

    compiler = Compiler(target, abi, flags)
    for name in names:
        path = f'/opt/{name}'
        if name in programs.skipped:
            continue
        if name in shipped:
            path = DEBIAN[name][2]
        elif name != 'c++':
            programs.built[path] = compiler.from_debian_source(name)
        else:
            apt.install(['g++' if compiler.triple == 'x86_64-linux-gnu'
                         else f'g++-{compiler.triple}'])
            programs.built[path] = compiler.single_file(
                WORKLOADS / 'threads.cc', ['-pthread', *flags])
        programs.commands[name] = [path, *ARGUMENTS[name]]
    return programs
