# SPDX-License-Identifier: GPL-2.0
"""Build after every patch with W=1 and sparse; build the documentation."""

from .. import suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.series(tally, settings)
    tally.finish()
