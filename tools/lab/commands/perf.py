# SPDX-License-Identifier: GPL-2.0
"""Build the series' perf for this machine, or for TARGET if it is given."""

from lab.build import perf_build
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    if settings.get('TARGET'):
        print(perf_build.for_guest(settings))
    else:
        print(perf_build.for_host(settings))
