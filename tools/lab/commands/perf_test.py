# SPDX-License-Identifier: GPL-2.0
"""Test the series' perf here and in a guest, and compare what they print."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.perf(tally, settings)
    tally.finish()
