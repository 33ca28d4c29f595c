# SPDX-License-Identifier: GPL-2.0
"""Plant faults in a copy, and see that the parts of "make test" notice."""

from lab.checks import sabotage
from lab.checks.tally import Tally
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    tally = Tally(verbose=True)
    tally.run('planted faults', lambda: sabotage.cases(settings))
    tally.finish()
