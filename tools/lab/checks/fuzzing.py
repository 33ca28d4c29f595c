# SPDX-License-Identifier: GPL-2.0
"""Running tools/testing/unwind/fuzz under libFuzzer."""

import json
import os
import re
from pathlib import Path

from lab.build import toolchain
from lab.checks import host_tests
from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.series import overlay, source
from lab.series.linux import Linux

PACKAGES = ('clang', 'libclang-rt-dev', 'llvm')
# Tracing comparisons would take most of the time, and opcodes are small.
SANITIZERS = ('-fsanitize=fuzzer-no-link,address,undefined '
              '-fno-sanitize-recover=all '
              '-fno-sanitize-coverage=trace-cmp,indirect-calls')
PROFILING = '-fprofile-instr-generate -fcoverage-mapping'
MAX_INPUT = 256
# A walk takes microseconds, so this is a loop without end.
HANG_SECONDS = 60


def build(linux: Linux, name: str, flags: str) -> Path:
    apt.install([*toolchain.KBUILD_PACKAGES, *PACKAGES])
    out = cache.private() / f'{linux.path.name}-{name}'
    with source.patched_and_locked(linux) as tree:
        process.step(
            f'Building the {name} program',
            ['make', '-s', process.jobs(), '-C', tree / host_tests.DIRECTORY,
             f'O={out}', 'CC=ccache clang', 'CFLAGS=-O2 -gline-tables-only',
             f'SANITIZE={flags}', out / 'fuzzer'], out / 'make.log',
            env=toolchain.ccache_environment())
    return out / 'fuzzer'


def decoders(fuzzer: Path) -> list[str]:
    return process.output([fuzzer]).split()


def corpus(decoder: str) -> Path:
    """Kept between runs, so that each goes on from the last."""
    path = cache.root() / 'fuzz-corpus' / decoder
    path.mkdir(parents=True, exist_ok=True)
    return path


def fuzz(fuzzer: Path, decoder: str, runs: int, seconds: int,
         out: Path) -> int:
    """Return the number of inputs run.  One that fails is left in out."""
    out.mkdir(parents=True, exist_ok=True)
    log = process.step(
        f'Fuzzing {decoder}',
        [fuzzer, f'-runs={runs}', f'-max_total_time={seconds}',
         f'-max_len={MAX_INPUT}', '-len_control=0', '-detect_leaks=0',
         f'-timeout={HANG_SECONDS}', '-reload=0',
         '-entropic_scale_per_exec_time=1',
         # With its default, libFuzzer spends a quarter of the time on counts.
         '-entropic_feature_frequency_threshold=16',
         f'-artifact_prefix={out}/fuzz-{decoder}-', corpus(decoder)],
        fuzzer.with_name(f'{decoder}.log'), env={'FUZZ_DECODER': decoder})
    done = re.search(r'^Done (\d+) runs', log, re.MULTILINE)
    if not done:
        raise LabError(f'libFuzzer did not finish its run for {decoder}')
    return int(done[1])


def coverage(linux: Linux, names: list[str]) -> str:
    """The share of the kernel's lines that the corpus reaches, by file."""
    program = build(linux, 'coverage', PROFILING)
    merged = program.with_name('corpus.profdata')
    with cache.scratch() as scratch:
        for name in names:
            process.output([program, '-runs=0', corpus(name)], env={
                'FUZZ_DECODER': name,
                'LLVM_PROFILE_FILE': f'{scratch}/{name}.profraw'})
        process.output(['llvm-profdata', 'merge', '-o', merged,
                        *scratch.iterdir()])
    export = process.output(['llvm-cov', 'export', '-summary-only',
                             f'-instr-profile={merged}', program])
    ours, tree, lines = overlay.files(), source.patched(linux), {}
    for file in json.loads(export)['data'][0]['files']:
        path = os.path.relpath(file['filename'], tree)
        if path in ours and not path.startswith('tools/'):
            summary = file['summary']['lines']
            lines[path] = (summary['covered'], summary['count'])
    if not lines:
        raise LabError('llvm-cov reports on none of the unwinder\'s files')
    lines['all'] = (sum(covered for covered, _ in lines.values()),
                    sum(count for _, count in lines.values()))
    return '\n'.join(f'{name:52}{covered:6} of {count:5} lines '
                     f'{100 * covered / count:6.1f}%'
                     for name, (covered, count) in lines.items() if count)
