# SPDX-License-Identifier: GPL-2.0
"""Build after every patch with W=1 and sparse; build the documentation."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.series(tally, settings)
    tally.finish()
