# SPDX-License-Identifier: GPL-2.0
"""The stress selftest, at length, on an SMP debug kernel."""

import re
import shlex
from pathlib import Path
from typing import Iterator

from lab.checks import selftest
from lab.checks.tally import Case, Outcome, judge
from lab.core import target
from lab.core.errors import LabError
from lab.core.settings import Settings

# The one load.* test that does not obey -n.
UNCOUNTED = 'load.reopening'
# load.garbage_sp rounds its samples down to a multiple of this.
SAMPLE_STEP = 8
SECONDS_PER_TEST = 1800
SECONDS_PER_BOOT = 16 * SECONDS_PER_TEST


def targets() -> list[str]:
    return [name for name in target.names()
            if target.load(name).debug_variants]


def _tsc_option() -> str:
    """A debug kernel is too slow to time its TSC, and would sample by ticks.

    The guest's TSC is the host's, which runs at half the host's BogoMIPS.
    """
    found = re.search(r'^bogomips\s*: ([\d.]+)$',
                      Path('/proc/cpuinfo').read_text(), re.M)
    return f'tsc_early_khz={float(found[1]) * 500:.0f}' if found else ''


def _counts(case: Case) -> bool:
    return (case.outcome is Outcome.PASS and ': load.' in case.name
            and not case.name.endswith(UNCOUNTED))


def cases(settings: Settings) -> Iterator[Case]:
    machine, wanted = settings.target, settings.number('SAMPLES', 1_000_000)
    if not machine.debug_variants:
        raise LabError(f'{machine.name} has no SMP debug kernel; choose from: '
                       + ' '.join(targets()))
    # Under -icount the CPUs take turns, and MIPS does not boot.
    settings = settings.with_default(
        VARIANT=' '.join(machine.debug_variants), CPUS='2', ICOUNT='0',
        ABI=machine.abis[0].name,
        APPEND=_tsc_option() if 'tsc=' in machine.cmdline else '',
        TIMEOUT=str(SECONDS_PER_BOOT)).but(TESTS='stress')
    options = f'-t {SECONDS_PER_TEST}'
    if machine.stress_skip:
        options += f' -x {shlex.quote(machine.stress_skip)}'
    tests = 0
    for case in selftest.cases(settings.but(ARGS=options)):
        tests += _counts(case)
        yield case
    # Each was reported as skipped or failed.
    if not tests:
        return

    each, taken = -(-wanted // (tests * SAMPLE_STEP)) * SAMPLE_STEP, 0
    at_length = settings.but(ARGS=f'{options} -n {each} load.*')
    for case in selftest.cases(at_length):
        taken += each * _counts(case)
        yield case
    print(f'{machine.name}: at least {taken:,} samples in the tests that '
          'passed', flush=True)
    yield judge(f'{machine.name} takes {wanted:,} samples',
                '' if taken >= wanted else f'it took {taken:,}')
