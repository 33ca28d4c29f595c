# SPDX-License-Identifier: GPL-2.0
"""Root file systems of unmodified Debian 12 packages.

Packages are unpacked, not installed: no maintainer script runs.  Each is
unpacked once and roots link to it, where mmdebstrap would copy it into each.
"""

import functools
import os
import re
import shutil
from pathlib import Path
from typing import Sequence

from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.core.target import Target

BASE = ('dash', 'coreutils', 'grep', 'sed', 'gzip', 'mawk')
# A guest holds its root in memory, twice while it boots.
UNUSED = ('usr/share/doc', 'usr/share/info', 'usr/share/man',
          'usr/share/locale', 'usr/lib/*/gconv')
# Of what only perf depends on (all of Perl and Python), it loads just these.
PERF_NEEDS = ('usr/bin/perf', 'lib/*/*.so*', 'usr/lib/*/*.so*')
# What maintainer scripts would have made.
LINKS = {'usr/bin/awk': 'mawk'}
FILES = {'etc/passwd': b'root:x:0:0::/root:/bin/sh\n'
                       b'nobody:x:65534:65534::/:/bin/sh\n',
         'etc/group': b'root:x:0:\nnogroup:x:65534:\n'}


def root(target: Target, packages: Sequence[str] = (), *,
         perf: bool = True) -> Path:
    """An unpacked root, fit for --symfs too.  Shared: never write to it."""
    if not target.debian:
        raise LabError(f'Debian 12 has no port for {target.name}; '
                       '"make selftest" runs static programs on it')
    for name in packages:
        if not re.fullmatch(r'[a-z0-9][a-z0-9+.-]+', name):
            raise LabError(f'"{name}" is not the name of a Debian package')
    wanted = sorted({*BASE, *packages})

    def assemble(into: Path) -> None:
        process.say(f'Making a Debian root for {target.debian}')
        whole = apt.fetch_with_dependencies(target.debian, wanted)
        for deb in whole:
            process.output(['cp', '-alf', f'{unpacked(deb)}/.', into])
        if perf:
            for deb in _fetch(target.debian, 'linux-perf'):
                if deb not in whole:
                    _add_for_perf(unpacked(deb), into)
        _finish(into)

    name = f'{target.debian}-{cache.digest(wanted, perf)}'
    return cache.entry(cache.root() / 'roots' / name, assemble)


def unpacked(deb: Path) -> Path:
    return cache.entry(deb.with_suffix('.d'), lambda into: process.output(
        ['dpkg-deb', '-x', deb, into]))


def debug_roots(target: Target, packages: list[str]) -> list[Path]:
    """Each of these packages alone, unpacked."""
    return [unpacked(next(deb for deb in _fetch(target.debian, name)
                          if deb.name.partition('_')[0] == name))
            for name in packages]


@functools.cache
def _fetch(port: str, package: str) -> list[Path]:
    """apt takes seconds even to find that it has the files."""
    return apt.fetch_with_dependencies(port, [package])


def source(package: str) -> Path:
    """A source package, with Debian's patches applied."""
    def unpack(into: Path) -> None:
        apt.install(['dpkg-dev'])
        with cache.scratch() as scratch:
            apt.download(package, apt.RELEASE, scratch, source=True)
            process.output(['dpkg-source', '-x', '--no-copy',
                            next(scratch.glob('*.dsc')), into / package],
                           cwd=scratch)

    return cache.entry(cache.root() / 'programs' / f'source-{package}',
                       unpack) / package


def _add_for_perf(package: Path, into: Path) -> None:
    paths = [path.relative_to(package) for pattern in PERF_NEEDS
             for path in package.glob(pattern)]
    if paths:
        process.output(['cp', '-alf', '--parents', *paths, into], cwd=package)


def _finish(tree: Path) -> None:
    for pattern in UNUSED:
        for path in list(tree.glob(pattern)):
            shutil.rmtree(path)
    for name, data in FILES.items():
        cache.update(tree / name, data)
    for name, destination in LINKS.items():
        if not (tree / name).is_symlink():
            (tree / name).symlink_to(destination)
    # An absolute link would lead "perf report --symfs" out to the host.
    for path in list(tree.rglob('*')):
        if path.is_symlink() and path.readlink().is_absolute():
            inside = tree / path.readlink().relative_to('/')
            path.unlink()
            path.symlink_to(os.path.relpath(inside, path.parent))
