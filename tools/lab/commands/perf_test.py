# SPDX-License-Identifier: GPL-2.0
"""Test the series' perf here and in a guest, and compare what they print."""

from .. import perf_check
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    tally.run('perf on this machine', lambda: perf_check.on_host(settings))
    tally.run(f'perf on {settings.target.name}',
              lambda: perf_check.in_guest(settings))
    tally.finish()
