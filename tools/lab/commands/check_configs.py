# SPDX-License-Identifier: GPL-2.0
"""Build with other options and for arm64; run Linux's own tests and BPF's."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.configurations(tally, settings)
    tally.finish()
