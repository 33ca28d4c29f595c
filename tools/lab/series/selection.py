# SPDX-License-Identifier: GPL-2.0
"""The part of the series that a board's kernel needs."""

from dataclasses import replace
from typing import Collection

from lab.core import target
from lab.core.settings import Settings
from lab.series import overlay
from lab.series.linux import Linux
from lab.series.patch import Patch

TESTS = 'tests-and-docs'
PERF = 'perf-tools'


def chosen(linux: Linux, settings: Settings) -> list[Patch]:
    return for_boards(linux, settings.some_of('ARCHES', target.families()),
                      with_perf=settings.flag('PATCHED_PERF'))


def for_boards(linux: Linux, arches: Collection[str], *,
               with_perf: bool = False) -> list[Patch]:
    """The engine, these architectures, their fixes and everyone's."""
    others = [name for name in target.families() if name not in arches]
    unwanted = {TESTS, *[PERF] * (not with_perf), *others,
                *(f'{name}-fixes' for name in others)}
    # The set for vulnerabilities has patches to every architecture.
    foreign = tuple(f'arch/{name}/' for name in others)
    # Our entry in MAINTAINERS lists the tests and the pages.
    return [replace(each, new_files=tuple(path for path in each.new_files
                                          if path != overlay.MAINTAINERS))
            for each in linux.patches() if each.group not in unwanted
            and not any(path.startswith(foreign)
                        for path in overlay.touched([each]))]
