# SPDX-License-Identifier: GPL-2.0
"""Run every check on every target; this takes hours.

After a stop or a failure, it runs only the suites that have not passed on the
same files.
"""

from lab.checks import journal, sabotage, stress, suites
from lab.core import target
from lab.core.settings import Settings
from lab.series import linux


def main(settings: Settings) -> None:
    tally = journal.ResumingTally(journal.location(settings),
                                  settings.flag('V'))
    suites.lints(tally, settings)
    suites.host(tally, settings)
    for each in settings.each_target(target.names()):
        suites.machine(tally, each)
    for each in settings.each_target(stress.targets()):
        suites.under_stress(tally, each)
    suites.configurations(tally, settings.but(TARGET=''))
    suites.perf(tally, settings.but(TARGET=''))
    suites.board(tally, settings)
    tally.run('planted faults',
              lambda: sabotage.cases(settings.but(TARGET='')))
    suites.series(tally, settings.but(TARGET=''))
    for version in [] if settings.get('LINUX') else linux.in_debian()[1:]:
        print(f'Linux {version}:')
        for each in settings.each_target(target.one_of_each_family()):
            suites.selftests(tally, each.but(LINUX_VERSION=version))
    tally.finish()
