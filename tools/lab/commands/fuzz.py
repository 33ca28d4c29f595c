# SPDX-License-Identifier: GPL-2.0
"""Fuzz the decoders, follower, walk and cache, and show the lines reached.

DECODERS=mips16,x86  which to fuzz; all by default
RUNS=10000000        inputs for each
DURATION=600         stop each after this many seconds, if that is sooner
COVERAGE=0           leave out the report on lines
"""

from lab.checks import fuzzing
from lab.core.settings import Settings
from lab.series import linux


def main(settings: Settings) -> None:
    runs = settings.number('RUNS', 10_000_000)
    seconds = settings.number('DURATION', 1 << 30)
    with_coverage = Settings({'COVERAGE': '1', **settings.variables}).flag(
        'COVERAGE')
    base = linux.choose(settings)
    fuzzer = fuzzing.build(base, 'fuzz', fuzzing.SANITIZERS)
    known = fuzzing.decoders(fuzzer)
    for name in settings.some_of('DECODERS', known):
        done = fuzzing.fuzz(fuzzer, name, runs, seconds, settings.out)
        print(f'{name}: {done:,} inputs, nothing found', flush=True)
    if with_coverage:
        print(fuzzing.coverage(base, known))
