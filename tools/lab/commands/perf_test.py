# SPDX-License-Identifier: GPL-2.0
"""Test the series' perf here and in a guest, and compare what they print."""

from .. import suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.perf(tally, settings)
    tally.finish()
