# SPDX-License-Identifier: GPL-2.0
"""Boot one target and run the kselftests (TESTS, ABI and ARGS pick)."""

from .. import selftest
from ..settings import Settings
from ..tally import Tally


def main(settings: Settings) -> None:
    tally = Tally(settings.flag('V'))
    tally.run(f'selftests on {settings.target.name}',
              lambda: selftest.cases(settings))
    tally.finish()
