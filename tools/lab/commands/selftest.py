# SPDX-License-Identifier: GPL-2.0
"""Boot one target and run the kselftests (TESTS, ABI and ARGS pick)."""

from .. import suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.selftests(tally, settings)
    tally.finish()
