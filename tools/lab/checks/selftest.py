# SPDX-License-Identifier: GPL-2.0
"""Running the kselftests in a guest."""

import dataclasses
import fnmatch
from typing import Iterator

from lab.build import debian, kernel, selftest_build
from lab.checks import expectations, tap
from lab.checks.tally import Case, Outcome
from lab.core import figures
from lab.core.errors import LabError, tail
from lab.core.settings import Settings
from lab.guest.console import Console, first_complaint
from lab.guest.guest import Guest, Job
from lab.series import linux


def cases(settings: Settings) -> Iterator[Case]:
    target, base = settings.target, linux.choose(settings)
    builds = {abi.name: selftest_build.build(base, target, abi,
                                             settings.words('TESTS'))
              for abi in settings.abis}
    arguments = settings.split('ARGS')
    jobs = {f'{abi}/{program}': Job([f'./{program}', *arguments],
                                    build.directory)
            for abi, build in builds.items() for program in build.programs}
    jobs |= {f'{name} -c': Job([job.argv[0], '-c', *arguments], job.cwd)
             for name, job in jobs.items()
             if any(fnmatch.fnmatchcase(name.partition('/')[2], pattern)
                    for pattern in target.pmu_tests)}
    if not jobs:
        raise LabError(f'no selftest matches TESTS="{settings.get("TESTS")}"')
    whole = not any(map(settings.get, ('ARGS', 'TESTS', *figures.UNUSUAL)))
    built = kernel.build(settings)
    # Counted time gives the same number of samples on a busy host.
    settings = settings.with_default(ICOUNT='1')
    files = {name: path for build in builds.values()
             for name, path in build.files.items()}
    files |= selftest_build.modules(built, list(builds.values()))
    # The disks, and so the swap, come only with a root.
    root = debian.root(target) if built.has_disks else None
    guest = Guest.configured(settings, built, root, files)
    expected = expectations.for_guest(guest)
    for case in expected.hold(run_jobs(guest, jobs), whole):
        yield dataclasses.replace(case, name=f'{target.name} {case.name}')


def run_jobs(guest: Guest, jobs: dict[str, Job]) -> Iterator[Case]:
    """Boot again after a program that takes the guest down."""
    left = list(jobs)
    while left:
        console = guest.boot([jobs[name] for name in left])
        if not console.results:
            raise LabError(console.failure + tail('\n'.join(console.lines)))
        yield from judge_console(left, console)
        left = left[len(console.results):]


def judge_console(names: list[str], console: Console) -> Iterator[Case]:
    for name, result in zip(names, console.results):
        yield from tap.parse(name, result.output, result.status)
        if result.complaint:
            start = result.lines.index(result.complaint)
            yield Case(f'{name}: kernel warning', Outcome.FAIL,
                       '\n'.join(result.lines[start:start + 40]))
    if not any(result.complaint for result in console.results):
        if complaint := first_complaint(console.lines):
            yield Case('kernel warning', Outcome.FAIL, complaint)
    if console.failure:
        yield Case('guest', Outcome.FAIL, console.failure)


def blames_kernel(case: Case) -> bool:
    """Whether this is one of the failures that judge_console() adds."""
    return case.name == 'guest' or case.name.endswith('kernel warning')
