# SPDX-License-Identifier: GPL-2.0
"""Sample hostile programs a million times (SAMPLES) on SMP debug kernels."""

from .. import stress, suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    chosen = settings.each_target(settings.words('TARGET') or stress.targets())
    tally = Tally(settings.flag('V'))
    for each in chosen:
        suites.under_stress(tally, each)
    tally.finish()
