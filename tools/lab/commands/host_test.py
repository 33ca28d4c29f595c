# SPDX-License-Identifier: GPL-2.0
"""Run the tests that need no guest."""

from .. import suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.host(tally, settings)
    tally.finish()
