# SPDX-License-Identifier: GPL-2.0
"""Run checkpatch, kernel-doc, flake8, mypy and shellcheck."""

from lab.checks import suites
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.lints(tally, settings)
    tally.finish()
