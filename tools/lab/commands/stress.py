# SPDX-License-Identifier: GPL-2.0
"""Sample hostile programs a million times (SAMPLES) on SMP debug kernels."""

from lab.checks import stress, suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    chosen = settings.each_target(settings.words('TARGET') or stress.targets())
    tally = Tally(settings.flag('V'))
    for each in chosen:
        suites.under_stress(tally, each)
    tally.finish()
