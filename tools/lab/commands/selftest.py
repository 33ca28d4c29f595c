# SPDX-License-Identifier: GPL-2.0
"""Boot one target and run the kselftests (TESTS, ABI and ARGS pick)."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.selftests(tally, settings)
    tally.finish()
