# SPDX-License-Identifier: GPL-2.0
"""Run checkpatch, kernel-doc, flake8, mypy and shellcheck."""

from .. import suites
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    suites.lints(tally, settings)
    tally.finish()
