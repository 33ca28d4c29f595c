# SPDX-License-Identifier: GPL-2.0
"""What the series changes in tools/ builds after every patch to it."""

from pathlib import Path
from typing import Callable, Iterator

from lab.build import perf_build, selftest_build, toolchain
from lab.checks import host_tests
from lab.checks.tally import Case, judge
from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import linux, overlay, patch, source


def _builds(name: str, build: Callable[[], object]) -> Case:
    try:
        build()
    except LabError as error:
        return judge(name, str(error))
    return judge(name, '')


def _after_each(base: linux.Linux, name: str, directory: str,
                build: Callable[[Path, Path], object]) -> Iterator[Case]:
    patches = patch.load(base.version)
    tree = source.linked(base, cache.private() / f'{base.path.name}-stepwise')
    with cache.lock(tree), cache.scratch() as out:
        for count, each in enumerate(patches, 1):
            if any(path.startswith(f'{directory}/')
                   for path in overlay.touched([each])):
                source.sync(base, tree, patches[:count])
                yield _builds(f'{name} after {each.name}',
                              lambda: build(tree, out))


def selftests(settings: Settings) -> Iterator[Case]:
    base, target = linux.choose(settings), settings.target

    def build(tree: Path, out: Path) -> None:
        env = toolchain.prepare(target)
        make = selftest_build.make_command(base, tree, target, target.abis[0],
                                           out)
        process.step(f'Building selftests for {target.name}',
                     [*make, process.jobs()], out / 'make.log', env=env)

    return _after_each(base, f'selftests for {target.name}',
                       selftest_build.DIRECTORY, build)


def on_host(settings: Settings) -> Iterator[Case]:
    base = linux.choose(settings)
    yield from _after_each(base, 'host tests', host_tests.DIRECTORY,
                           host_tests.build)
    for each in perf_build.patches_to_perf(base):
        yield _builds(f'perf after {each.name}',
                      lambda: perf_build.for_host(settings, each))
