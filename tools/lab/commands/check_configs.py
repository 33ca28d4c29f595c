# SPDX-License-Identifier: GPL-2.0
"""Build with other options and for arm64; run Linux's own tests and BPF's."""

from .. import suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.configurations(tally, settings)
    tally.finish()
