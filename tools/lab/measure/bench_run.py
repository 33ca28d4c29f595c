# SPDX-License-Identifier: GPL-2.0
"""All that "make bench" measures on one target."""

from dataclasses import dataclass, field

from lab.core.errors import one_of
from lab.core.figures import Table
from lab.core.settings import Settings
from lab.measure import cost_report, costs, limits, programs, slowdown, systems
from lab.measure.limits import Finding

METHODS = ('patched', 'off', 'stock')


@dataclass
class Bench:
    tables: dict[str, Table] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    # The worst sample is then the worst of all that the manual lists.
    has_usual_programs: bool = False


def run(settings: Settings) -> Bench:
    target, catalogue = settings.target, systems.catalogue()
    methods = settings.with_default(METHODS='patched off').some_of(
        'METHODS', METHODS)
    names = [one_of('PROGRAMS', name, ['none', *programs.DEBIAN, *catalogue])
             for name in settings.words('PROGRAMS')
             ] or [*costs.PROGRAMS, *catalogue]
    metered = [name for name in names if name in programs.DEBIAN]
    bench = Bench(has_usual_programs=metered == list(costs.PROGRAMS))
    if not target.debian:
        bench.notes.append('Skipped real programs: Debian 12 has no such port')
        names = metered = []

    kernels = costs.measure(settings, methods, metered)
    bench.tables['cost'] = cost_report.table(kernels)
    bench.tables['idle'] = cost_report.idle_table(kernels)
    if 'patched' not in methods:
        return bench
    figures = list(cost_report.goals(kernels))
    bench.tables['goals'] = cost_report.goal_table(figures)

    workloads = []
    for workload in (catalogue[name] for name in names if name in catalogue):
        if why := workload.obstacle(target):
            bench.notes.append(f'Skipped {workload.name}: {why}')
        else:
            workloads.append(workload)
    timings, bench.errors = slowdown.measure(settings, workloads,
                                             'off' in methods)
    bench.tables['slowdown'] = slowdown.table(timings)
    bench.findings = [limits.hold(figure, target.expected_failures) for figure
                      in [*figures, *(each.figure() for each in timings)]]
    return bench
