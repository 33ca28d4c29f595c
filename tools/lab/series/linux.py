# SPDX-License-Identifier: GPL-2.0
"""Unpatched Linux source: Debian's, or the user's directory or tarball."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from lab.core import apt, cache, process
from lab.core.errors import LabError, listed, nearest
from lab.core.settings import Settings
from lab.series import patch

# The versions that Debian has, newest first; the others are fallbacks for the
# day Debian drops it.
SUITES = {patch.NEWEST: 'trixie-backports', '6.12': apt.SECURITY}


@dataclass(frozen=True)
class Linux:
    """A source tree that nothing may write to."""
    path: Path
    release: str                # 7.3.8
    skipped: tuple[str, ...] = ()       # patches that its user goes without

    @property
    def version(self) -> str:
        return self.release.rpartition('.')[0]

    def patches(self) -> list[patch.Patch]:
        return [each for each in patch.load(self.version)
                if each.name not in self.skipped]


def in_debian() -> list[str]:
    """The versions with patches that can be had without LINUX."""
    return [version for version in SUITES if version in patch.versions()]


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
    if linux.version not in patch.versions():
        raise LabError(f'{shown or path} is Linux {linux.release}; there are '
                       f'patches for {listed(patch.versions())} only')
    return linux


def choose(settings: Settings, *, copy: bool = True) -> Linux:
    """The source that LINUX and LINUX_VERSION ask for, in the cache.

    Without copy, the user's directory is used where it is.
    """
    wanted, skipped = settings.get('LINUX_VERSION'), _skipped(settings)
    if wanted and wanted not in patch.versions():
        raise LabError(f'LINUX_VERSION is "{wanted}"; there are patches for '
                       f'{listed(patch.versions())} only')
    given = settings.existing_path('LINUX')
    if not given:
        linux = _from_debian(wanted) if wanted else _newest_available()
    elif given.is_file():
        linux = _from_tarball(given)
    else:
        linux = _snapshot(given) if copy else identify(given)
    if wanted and wanted != linux.version:
        raise LabError(f'{given} is Linux {linux.release}, not {wanted}')
    return replace(linux, skipped=skipped)


def _skipped(settings: Settings) -> tuple[str, ...]:
    names = tuple(f'{word.removesuffix(".patch")}.patch'
                  for word in settings.words('SKIP'))
    known = {name for version in patch.versions()
             for group in patch.read_sets(version).values() for name in group}
    for name in names:
        if name not in known:
            raise LabError(f'SKIP: no patch is called {name}; the nearest is '
                           f'{nearest(name, known)}')
    return names


def _newest_available() -> Linux:
    versions = in_debian()
    for version, fallback in zip(versions, versions[1:]):
        try:
            return _from_debian(version)
        except LabError as error:
            cause = str(error).partition('\n')[0]
            process.say(f'Cannot fetch Linux {version} ({cause}); '
                        f'using {fallback}')
    return _from_debian(versions[-1])


def package(version: str) -> str:
    return f'linux-source-{version}'


def download(request: str, suite: str, into: Path) -> None:
    """Unpack Debian's PACKAGE or PACKAGE=VERSION."""
    with cache.scratch() as scratch:
        apt.download(request, suite, scratch)
        process.output(['dpkg-deb', '-x', *scratch.glob('*.deb'), scratch])
        _unpack(scratch / 'usr/src' / f'{request.partition("=")[0]}.tar.xz',
                into)


def _from_debian(version: str) -> Linux:
    if version not in SUITES:
        raise LabError(f'Debian has no Linux {version}; give a tree or '
                       'tarball of your own as LINUX')
    return identify(cache.entry(
        cache.root() / 'linux' / version,
        lambda into: download(package(version), SUITES[version], into)))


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
