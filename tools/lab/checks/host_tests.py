# SPDX-License-Identifier: GPL-2.0
"""The tests that run on the host: the unwinder's, and this tool's own."""

import io
import unittest
from pathlib import Path
from typing import Iterator

from lab.build import toolchain
from lab.checks import tap
from lab.checks.tally import Case, Outcome
from lab.core import apt, cache, process
from lab.series import source
from lab.series.linux import Linux

DIRECTORY = 'tools/testing/unwind'
PACKAGES = ('libdw-dev', 'libelf-dev')


def build(tree: Path, out: Path) -> list[str]:
    """Build the unwinder's tests; return the make command for them."""
    apt.install([*toolchain.KBUILD_PACKAGES, *PACKAGES])
    make = ['make', '-s', '-C', str(tree / DIRECTORY), f'O={out}',
            'CC=ccache gcc']
    process.step('Building the host tests', [*make, process.jobs()],
                 out / 'make.log', env=toolchain.ccache_environment())
    return make


def unwinder(linux: Linux) -> Iterator[Case]:
    out = cache.private() / f'{linux.path.name}-host-tests'
    with source.patched_and_locked(linux) as tree:
        done = process.attempt([*build(tree, out), 'check'],
                               env=toolchain.ccache_environment())
    yield from tap.parse('host', done.stdout + done.stderr, done.returncode)


def lab() -> Iterator[Case]:
    process.say('Testing tools/lab')
    suite = unittest.defaultTestLoader.discover(
        str(cache.LAB / 'tests'), top_level_dir=str(cache.LAB.parent))
    for test in _flatten(suite):
        result = unittest.TextTestRunner(io.StringIO()).run(
            unittest.TestSuite([test]))
        problems = [text for _, text in result.errors + result.failures]
        if problems:
            yield Case(test.id(), Outcome.FAIL, '\n'.join(problems))
        elif result.skipped:
            yield Case(test.id(), Outcome.SKIP, result.skipped[0][1])
        else:
            yield Case(test.id(), Outcome.PASS)


def _flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from _flatten(member)
        else:
            yield member
