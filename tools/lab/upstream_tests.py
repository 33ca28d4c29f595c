# SPDX-License-Identifier: GPL-2.0
"""Linux's own perf_events selftests, on the stock kernel and on ours."""

from pathlib import Path
from typing import Iterator

from . import (cache, kernel, linux, process, qemu, selftest_build, source,
               tap, toolchain)
from .errors import LabError
from .guest import Guest, Job
from .settings import Settings
from .tally import Case, Outcome, judge

DIRECTORY = 'tools/testing/selftests/perf_events'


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
    guest = Guest.configured(
        settings.with_default(ICOUNT='1'), kernel.build(settings),
        files={f'/own/{path.name}': path for path in programs})
    console = guest.boot([Job([f'/own/{path.name}']) for path in programs])
    if console.failure:
        raise LabError(f'{guest.kernel}: {console.failure}')
    return {case.name: case for path, result in zip(programs, console.results)
            for case in tap.parse(path.name, result.output, result.status)}


def cases(settings: Settings) -> Iterator[Case]:
    """What passes on the stock kernel must pass on ours."""
    name, programs = settings.target.name, _build(settings)
    try:
        qemu.machine(settings.target)
    except qemu.NoEmulator as error:
        yield Case(name, Outcome.SKIP, str(error))
        return
    stock, ours = (_run(settings.but(STOCK=flag), programs) for flag in '10')
    for test, before in stock.items():
        after = ours.get(test, Case(test, Outcome.FAIL, 'it did not run'))
        if Outcome.PASS in (before.outcome, after.outcome):
            yield judge(f'{name} {test}', '' if after.outcome is Outcome.PASS
                        else f'{after.detail}\nit passes on the stock kernel')
        else:
            verb = 'fails' if before.outcome is Outcome.FAIL else 'skips'
            yield Case(f'{name} {test}', Outcome.SKIP,
                       f'it {verb} on the stock kernel too')
