# SPDX-License-Identifier: GPL-2.0
"""Run the tests that need no guest."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.host(tally, settings)
    tally.finish()
