# SPDX-License-Identifier: GPL-2.0
"""The series goes on every point release that Debian offers today."""

from typing import Iterator

from lab.checks import exports
from lab.checks.tally import Case, judge
from lab.core import apt, cache
from lab.series import install, linux, overlay

SUITES = (apt.BACKPORTS, apt.SECURITY, 'trixie', 'trixie-security',
          'trixie-backports')


def cases(version: str) -> Iterator[Case]:
    package = linux.package(version)
    offers = {each.partition('-')[0]: (each, suite) for suite in SUITES
              for each in apt.versions(package, suite)}
    yield judge(f'Debian offers Linux {version}: {" ".join(offers)}',
                '' if offers else f'no suite has {package}')
    for each, suite in offers.values():
        with cache.scratch() as scratch:
            linux.download(f'{package}={each}', suite, scratch)
            base = linux.identify(scratch)
            yield from exports.cases(base)
            yield _there_and_back(base)


def _there_and_back(base: linux.Linux) -> Case:
    patches = base.patches()
    paths = overlay.touched(patches)
    before = overlay.read_files(paths, base.path)
    said = [install.apply(base.path, patches) for _ in range(2)]
    install.unapply(base.path)
    return judge(f'make apply and make unapply on {base.release}', '\n'.join([
        *(line for line, wanted in zip(said, ('Applied', 'already has'))
          if wanted not in line),
        *['it is not as it was'] * (
            overlay.read_files(paths, base.path) != before)]))
