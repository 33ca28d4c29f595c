# SPDX-License-Identifier: GPL-2.0
"""Fuzz the decoders, follower, walk and cache, and show the lines reached.

DECODERS=mips16,x86  which to fuzz; all by default
RUNS=10000000        inputs for each
DURATION=600         stop each after this many seconds, if that is sooner
COVERAGE=0           leave out the report on lines
"""

from .. import fuzzing, linux
from ..errors import LabError
from ..settings import Settings


def main(settings: Settings) -> None:
    runs = settings.number('RUNS', 10_000_000)
    seconds = settings.number('DURATION', 1 << 30)
    with_coverage = Settings({'COVERAGE': '1', **settings.variables}).flag(
        'COVERAGE')
    base = linux.choose(settings)
    fuzzer = fuzzing.build(base, 'fuzz', fuzzing.SANITIZERS)
    known = fuzzing.decoders(fuzzer)
    names = settings.words('DECODERS') or known
    for name in names:
        if name not in known:
            raise LabError(f'DECODERS: unknown "{name}"; choose from: '
                           + ' '.join(known))
    for name in names:
        done = fuzzing.fuzz(fuzzer, name, runs, seconds, settings.out)
        print(f'{name}: {done:,} inputs, nothing found', flush=True)
    if with_coverage:
        print(fuzzing.coverage(base, known))
