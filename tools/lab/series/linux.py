# SPDX-License-Identifier: GPL-2.0
"""Unpatched Linux source: Debian's, or the user's directory or tarball."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import patch

# Newest first; the others are fallbacks for the day Debian drops it.
SUITES = {patch.NEWEST: 'trixie-backports', '6.12': apt.SECURITY}


@dataclass(frozen=True)
class Linux:
    """A source tree that nothing may write to."""
    path: Path
    release: str                # 7.3.8

    @property
    def version(self) -> str:
        return self.release.rpartition('.')[0]


def supported() -> list[str]:
    return [version for version in SUITES
            if (patch.directory(version) / 'series').exists()]


def identify(path: Path, shown: Path | None = None) -> Linux:
    """Check that a directory holds a Linux that we have patches for."""
    makefile = path / 'Makefile'
    found = re.search(
        r'^VERSION = (\d+)\nPATCHLEVEL = (\d+)\nSUBLEVEL = (\d+)$',
        makefile.read_text(errors='replace') if makefile.is_file() else '',
        re.M)
    if not found or not (path / 'kernel' / 'events').is_dir():
        raise LabError(f'{shown or path} is not a Linux source tree')
    linux = Linux(path, '.'.join(found.groups()))
    if linux.version not in supported():
        raise LabError(f'{shown or path} is Linux {linux.release}; there are '
                       f'patches for {" and ".join(supported())} only')
    return linux


def choose(settings: Settings) -> Linux:
    """The source that LINUX and LINUX_VERSION ask for, in the cache."""
    wanted = settings.get('LINUX_VERSION')
    if wanted and wanted not in supported():
        raise LabError(f'LINUX_VERSION is "{wanted}"; there are patches for '
                       f'{" and ".join(supported())} only')
    given = settings.path('LINUX')
    if not given:
        return _from_debian(wanted) if wanted else _newest_available()
    linux = _from_tarball(given) if given.is_file() else _snapshot(given)
    if wanted and wanted != linux.version:
        raise LabError(f'{given} is Linux {linux.release}, not {wanted}')
    return linux


def _newest_available() -> Linux:
    versions = supported()
    for version, fallback in zip(versions, versions[1:]):
        try:
            return _from_debian(version)
        except LabError as error:
            cause = str(error).partition('\n')[0]
            process.say(f'Cannot fetch Linux {version} ({cause}); '
                        f'using {fallback}')
    return _from_debian(versions[-1])


def _from_debian(version: str) -> Linux:
    def fetch(into: Path) -> None:
        package = f'linux-source-{version}'
        with cache.scratch() as scratch:
            apt.download(package, SUITES[version], scratch)
            process.output(['dpkg-deb', '-x', *scratch.glob('*.deb'), scratch])
            _unpack(scratch / 'usr' / 'src' / f'{package}.tar.xz', into)

    return identify(cache.entry(cache.root() / 'linux' / version, fetch))


def _unpack(tarball: Path, into: Path) -> None:
    apt.install(['xz-utils'])
    process.say(f'Unpacking {tarball.name}')
    if process.attempt(['tar', '-xf', tarball, '--strip-components=1',
                        '--no-same-owner', '-C', into]).returncode:
        raise LabError(f'{tarball} is not a tarball that tar can unpack')
    identify(into, tarball)


def _from_tarball(tarball: Path) -> Linux:
    status = tarball.stat()
    key = cache.digest(str(tarball), status.st_size, status.st_mtime_ns)
    return identify(cache.entry(cache.root() / 'linux' / f'tar-{key}',
                                lambda into: _unpack(tarball, into)))


def _snapshot(tree: Path) -> Linux:
    """A clean copy of the user's tree as it is now."""
    identify(tree)
    listing = process.output(['find', '.', '-name', '.git', '-prune', '-o',
                              '!', '-type', 'd', '-printf', '%p %s %T@\n'],
                             cwd=tree)
    family = f'dir-{cache.digest(str(tree))}'
    parent = cache.root() / 'linux'

    def copy(into: Path) -> None:
        apt.install(['rsync'])
        earlier = sorted(parent.glob(f'{family}-*'), key=os.path.getctime)
        log = cache.private() / 'logs' / 'copy.log'
        process.step(f'Copying {tree}', [
            'rsync', '-rlpt', '--chmod=u+w', '--exclude=.git',
            *(f'--link-dest={path}' for path in earlier[-1:]),
            f'{tree}/', into], log)
        if (into / '.config').exists() or (into / 'include/config').exists():
            process.step('Cleaning the copy', ['make', 'mrproper'], log,
                         cwd=into)

    name = f'{family}-{cache.digest(sorted(listing.splitlines()))}'
    return identify(cache.entry(parent / name, copy))
