# SPDX-License-Identifier: GPL-2.0
"""Debian packages, without a change to the machine's own apt sources."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Iterable, Iterator

from lab.core import cache, process
from lab.core.errors import LabError

KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg'
RELEASE = 'bookworm'
BACKPORTS = f'{RELEASE}-backports'
SECURITY = f'{RELEASE}-security'
OS_RELEASE = Path('/etc/os-release')
QUERY = '-f=${db:Status-Status} ${Package} ${Version}\n'
LISTS_SECONDS = 3600


def host_is_supported() -> bool:
    return (OS_RELEASE.exists()
            and f'VERSION_CODENAME={RELEASE}' in OS_RELEASE.read_text())


@functools.cache
def _installed() -> dict[str, str]:
    """Each package's version.  One that awaits a trigger is usable."""
    if not shutil.which('dpkg-query'):
        return {}
    return dict(re.findall(r'^(?:installed|triggers-\w+) (\S+) (\S+)$',
                           process.output(['dpkg-query', '-W', QUERY]), re.M))


def _is_present(package: str, at_least: str) -> bool:
    version = _installed().get(package, '')
    return bool(version) and (not at_least or not process.attempt(
        ['dpkg', '--compare-versions', version, 'ge', at_least]).returncode)


def install(packages: Iterable[str], *, backport: str = '') -> None:
    """Install those that are missing.

    With backport=VERSION, any that is older comes from Debian's backports.
    """
    if os.environ.get('NO_INSTALL') == '1':
        return
    missing = [name for name in dict.fromkeys(packages)
               if not _is_present(name, backport)]
    if not missing:
        return
    listed = ' '.join(missing)
    if not host_is_supported():
        raise LabError('this is not Debian 12; install the equivalents of '
                       f'these packages, then add NO_INSTALL=1: {listed}')
    if os.geteuid() and not shutil.which('sudo'):
        raise LabError(f'sudo is missing; ask root to install: {listed}')
    sudo = ['sudo'] if os.geteuid() else []
    process.say(f'Installing {listed}')
    with _state(_host_sources()) as options:
        # In the foreground, so that sudo can ask for a password.
        log = cache.private() / 'logs' / 'apt-install.log'
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open('w') as file:
            status = subprocess.call(
                [*sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get',
                 *options, '-o', 'DPkg::Lock::Timeout=600', 'install', '-y',
                 '--no-install-recommends', '--no-remove',
                 *(['-t', BACKPORTS] if backport else []), '--', *missing],
                stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    _installed.cache_clear()
    if status:
        raise LabError(f'cannot install {listed}; see {log}')


def download(package: str, suite: str, into: Path, *,
             source: bool = False) -> None:
    """Fetch a package, or its source, with its signature checked."""
    kind = 'deb-src' if source else 'deb'
    verb = ['source', '--download-only'] if source else ['download']
    with _state([_line(kind, suite)]) as options:
        process.step(f'Downloading {package} from {suite}',
                     ['apt-get', *options, *verb, package],
                     cache.private() / 'logs' / 'apt-download.log', cwd=into)


def versions(package: str, suite: str) -> list[str]:
    """Those that a suite offers."""
    with _state([_line('deb', suite)]) as options:
        return re.findall(r'\| +(\S+) \|', process.output(
            ['apt-cache', *options, 'madison', package]))


def download_for(architecture: str, packages: Iterable[str],
                 into: Path) -> None:
    """Fetch packages, each NAME or NAME/SUITE, without their dependencies."""
    sources = [_line('deb', suite) for suite in (RELEASE, BACKPORTS)]
    with _state(sources, architecture) as options:
        process.step(f'Downloading packages for {architecture}',
                     ['apt-get', *options, 'download', *packages],
                     cache.private() / 'logs' / 'apt-download.log', cwd=into)


def download_upstream(packages: Iterable[str], suite: str, into: Path) -> None:
    """Fetch source packages' upstream tarballs, without Debian's changes."""
    with _state([_line('deb-src', suite)]) as options:
        process.step(f'Downloading sources from {suite}',
                     ['apt-get', *options, 'source', '--tar-only',
                      '--download-only', *packages],
                     cache.private() / 'logs' / 'apt-download.log', cwd=into)


def fetch_with_dependencies(architecture: str, packages: list[str],
                            ) -> list[Path]:
    """The .deb files that an empty machine would need for these packages."""
    pool = cache.root() / 'debs'
    pool.mkdir(parents=True, exist_ok=True)
    with _state([_line('deb', RELEASE)], architecture) as options:
        apt = ['apt-get', *options]
        plan = process.attempt([*apt, 'install', '--simulate',
                                '--no-install-recommends', '--', *packages])
        if plan.returncode:
            cause = plan.stderr.strip().partition('\n')[0].removeprefix('E: ')
            raise LabError(f'Debian 12 for {architecture}: {cause}')
        names = re.findall(r'^Inst (\S+)', plan.stdout, re.M)
        with cache.scratch() as scratch:
            # Lines of: 'URI' file size checksum
            files = [line.split()[1] for line in process.output(
                [*apt, 'download', '--print-uris', *names],
                cwd=scratch).splitlines()]
            missing = [name.partition('_')[0] for name in files
                       if not (pool / name).exists()]
            if missing:
                process.step(
                    f'Downloading {len(missing)} packages for {architecture}',
                    [*apt, 'download', *missing],
                    cache.private() / 'logs' / 'apt-download.log', cwd=scratch)
            for path in scratch.iterdir():
                path.replace(pool / path.name)
    return [pool / name for name in files]


@functools.cache
def mirror(label: str = 'Debian') -> str:
    """The archive that this machine uses."""
    if not shutil.which('apt-get'):
        raise LabError('apt-get is missing, so nothing can be downloaded; '
                       'give a kernel source tree as LINUX=dir')
    known = process.attempt(['apt-get', 'indextargets', '--format',
                             '$(REPO_URI)', f'Label: {label}']).stdout.split()
    return known[0] if known else f'http://deb.debian.org/{label.lower()}/'


def _line(kind: str, suite: str) -> str:
    uri = mirror('Debian-Security' if '-security' in suite else 'Debian')
    return f'{kind} [signed-by={KEYRING}] {uri} {suite} main\n'


def _host_sources() -> list[str]:
    return [_line('deb', suite)
            for suite in (RELEASE, f'{RELEASE}-updates', BACKPORTS, SECURITY)]


@contextlib.contextmanager
def _state(sources: list[str], architecture: str = '') -> Iterator[list[str]]:
    """apt options for up-to-date package lists of our own."""
    state = cache.root() / 'apt' / cache.digest(sources, architecture)
    with cache.lock(state):
        (state / 'lists' / 'partial').mkdir(parents=True, exist_ok=True)
        (state / 'sources.list').write_text(''.join(sources))
        options = [f'-o{setting}' for setting in (
            f'Dir::Etc::sourcelist={state}/sources.list',
            'Dir::Etc::sourceparts=-', f'Dir::State::lists={state}/lists',
            f'Dir::Cache::pkgcache={state}/pkgcache.bin',
            f'Dir::Cache::srcpkgcache={state}/srcpkgcache.bin',
            'Acquire::Languages=none', 'Acquire::Retries=3',
            'Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false')]
        if architecture:
            options += [f'-oAPT::Architecture={architecture}',
                        f'-oAPT::Architectures={architecture}',
                        '-oDir::State::status=/dev/null']
        stamp = state / 'updated'
        if not stamp.exists() or \
                time.time() - stamp.stat().st_mtime > LISTS_SECONDS:
            process.step('Downloading package lists',
                         ['apt-get', *options, 'update', '--error-on=any'],
                         cache.private() / 'logs' / 'apt-update.log')
            stamp.touch()
        yield options
