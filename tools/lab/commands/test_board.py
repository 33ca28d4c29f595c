# SPDX-License-Identifier: GPL-2.0
"""Follow the manual's "On your board" with a guest, on Linux 6.12 or LINUX."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.board(tally, settings)
    tally.finish()
