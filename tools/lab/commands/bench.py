# SPDX-License-Identifier: GPL-2.0
"""Count what a sample costs, and how much slower real workloads run.

METHODS=patched   some of: patched off stock; by default not stock
PROGRAMS=router   some of the rows that the manual lists, or none
SAMPLES=2000      for the cost of a sample of python3 or the like
"""

from lab.core import figures
from lab.core.settings import Settings
from lab.measure import bench_run, limits

TITLES = {'cost': 'Instructions for the stack of a sample',
          'idle': 'Instructions for a call while nothing is profiled',
          'goals': 'Goals',
          'slowdown': 'Slower by, with a sample every 125,000 instructions'}


def main(settings: Settings) -> None:
    commit, name = figures.commit(), settings.target.name
    bench = bench_run.run(settings)
    for kind, table in bench.tables.items():
        if table.rows:
            print(f'{TITLES[kind]}, on {name}\n{table}\n')
        if kind != 'goals' or bench.has_usual_programs:
            figures.record(settings, f'{kind} {name}', table, commit)
    print(*bench.notes, *bench.findings, sep='\n')
    limits.enforce(bench.findings, bench.errors)
