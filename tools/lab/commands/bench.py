# SPDX-License-Identifier: GPL-2.0
"""Count the instructions that a sample costs: patched, stock, and a dump.

METHODS=patched   some of: patched stock
PROGRAMS=sqlite3  Debian's programs to profile, or none; python3 and sqlite3
SAMPLES=2000      for each of those
"""

from lab.core.settings import Settings
from lab.measure import cost_report, costs

METHODS = {'patched': '0', 'stock': '1'}


def main(settings: Settings) -> None:
    methods = settings.some_of('METHODS', METHODS)
    kernels = {method: costs.measure(settings.but(STOCK=METHODS[method]))
               for method in methods}
    print(f'Instructions for the stack of a sample on {settings.target.name}')
    if not settings.target.debian:
        print('Real programs are skipped: Debian 12 has no such port.')
    print('\n'.join(cost_report.report(kernels)))
