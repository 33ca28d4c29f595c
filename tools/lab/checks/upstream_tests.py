# SPDX-License-Identifier: GPL-2.0
"""Linux's own perf_events selftests, on the stock kernel and on ours."""

from pathlib import Path
from typing import Iterator

from lab.build import kernel, selftest_build, toolchain
from lab.checks import selftest
from lab.checks.tally import Case, Outcome, judge
from lab.core import cache, process
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.series import linux, source

DIRECTORY = 'tools/testing/selftests/perf_events'
# Each program takes seconds, unless it hangs the guest.
TIMEOUT = '90'


def _build(settings: Settings) -> list[Path]:
    target, base = settings.target, linux.choose(settings)
    includes = selftest_build.headers(base, target.arch)
    out = cache.private() / 'selftests' / f'{base.path.name}-{target.name}-own'
    out.mkdir(parents=True, exist_ok=True)
    tests = source.stock(base) / DIRECTORY
    process.step(
        f"Building Linux's own selftests for {target.name}",
        ['make', process.jobs(), '-C', tests, f'OUTPUT={out}',
         f'ARCH={target.arch}', f'CROSS_COMPILE={target.cross}',
         f'KHDR_INCLUDES=-isystem {includes}', 'USERLDFLAGS=-static'],
        out / 'make.log', env=toolchain.prepare(target))
    return [out / path.stem for path in sorted(tests.glob('*.c'))]


def _run(settings: Settings, programs: list[Path]) -> dict[str, Case]:
    # A PMU counts only under -icount.  But there an interrupt can land between
    # the last two stores of Linux's perf_pending_task(), and the next thread
    # gets no SIGTRAP for its slice.  That fails sigtrap_threads now and then.
    icount = '1' if settings.target.pmu_tests else '0'
    guest = Guest.configured(
        settings.with_default(ICOUNT=icount, TIMEOUT=TIMEOUT),
        kernel.build(settings),
        files={f'/own/{path.name}': path for path in programs})
    return {case.name: case for case in selftest.run_jobs(
        guest, {path.name: Job([f'/own/{path.name}']) for path in programs})}


def compare(stock: dict[str, Case], ours: dict[str, Case]) -> Iterator[Case]:
    """Ours must pass what stock passes, and may fail only what stock fails."""
    for test in stock | ours:
        before = stock[test].outcome if test in stock else None
        after = ours.get(test, Case(test, Outcome.SKIP, 'it did not run'))
        if after.outcome is Outcome.PASS:
            yield after
        elif before is Outcome.PASS:
            yield judge(test, f'{after.detail}\nit passes on the stock kernel')
        elif after.outcome is Outcome.SKIP:
            if test in ours:
                yield after
        elif before is Outcome.FAIL and not selftest.blames_kernel(after):
            yield Case(test, Outcome.SKIP, 'it fails on the stock kernel too')
        else:
            yield after


def cases(settings: Settings) -> Iterator[Case]:
    name, programs = settings.target.name, _build(settings)
    for case in compare(*(_run(settings.but(STOCK=flag), programs)
                          for flag in '10')):
        yield Case(f'{name} {case.name}', case.outcome, case.detail)
