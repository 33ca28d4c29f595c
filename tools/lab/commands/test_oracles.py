# SPDX-License-Identifier: GPL-2.0
"""Break the MIPS decoder in a copy, and see that all three checks notice."""

from lab.checks import sabotage
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(verbose=True)
    tally.run('a broken decoder', lambda: sabotage.cases(settings))
    tally.finish()
