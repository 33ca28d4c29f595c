# SPDX-License-Identifier: GPL-2.0
"""Judge sampled call chains, frame for frame, on real workloads.

PROGRAMS=xz,kernel  some of the rows that the manual lists
METHODS=patched     some of: stock off patched dwarf; off patched by default
SAMPLES=3000        for each row
ABI=n32, FLAGS='-Os -mips16'  build the programs in another way
DEBUG_FILES=1       give the dwarf column the debug files too
V=1                 list where chains go astray
"""

from lab.core import figures
from lab.core.settings import Settings
from lab.measure import comparison, limits


def main(settings: Settings) -> None:
    commit = figures.commit()
    result = comparison.run(settings)
    table, findings = result.table(), result.findings()
    if settings.flag('V'):
        print(result.faults())
    print(result.title, table, *result.notes, *(
        each for each in findings if each.verdict is limits.Verdict.EXPECTED),
        sep='\n')
    figures.record(settings, f'accuracy {settings.target.name}', table, commit)
    limits.enforce(findings, result.errors)
