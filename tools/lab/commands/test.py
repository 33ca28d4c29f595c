# SPDX-License-Identifier: GPL-2.0
"""Run the lints and host tests; boot, test and measure each TARGET."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core import target
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    chosen = settings.each_target(settings.words('TARGET') or [target.DEFAULT])
    tally = Tally(settings.flag('V'))
    suites.lints(tally, settings)
    suites.host(tally, settings)
    for each in chosen:
        suites.machine(tally, each)
    tally.finish()
