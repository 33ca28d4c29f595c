# SPDX-License-Identifier: GPL-2.0
"""Which stacks count as whole, and which are left out."""

import unittest

from lab.profile import stacks

EXEC = 'prog 7/7 PERF_RECORD_COMM exec: prog:7/7\n'
LOADER = ('[unknown]', '/lib/mipsel-linux-gnu/ld.so.1')
START = ('__libc_start_main@@GLIBC_2.34', '/lib/libc.so.6')
WORK = ('work', '/bin/prog')
NOWHERE = ('[unknown]', '[unknown]')


def sample(*frames: tuple[str, str]) -> str:
    return 'my prog 7/7 \n' + ''.join(
        f'\t   1f0 {symbol} ({file})\n' for symbol, file in frames) + '\n'


def summary(*records: str) -> stacks.Summary:
    return stacks.summarize(stacks.parse(''.join(records)))


class Stacks(unittest.TestCase):
    def test_only_startup_is_left_out(self) -> None:
        self.assertEqual(
            summary(EXEC, sample(('sys_execve', '[kernel.kallsyms]')),
                    sample(WORK, LOADER), sample(WORK, START),
                    sample(LOADER), sample(WORK, NOWHERE)),
            stacks.Summary(starting=2, counted=3, whole=1, stray=1))

    def test_empty_chains_count_against_the_share(self) -> None:
        self.assertEqual(summary(EXEC, sample(), sample()),
                         stacks.Summary(counted=2))

    def test_chains_at_the_limit_count_against_the_share(self) -> None:
        self.assertEqual(summary(sample(*[WORK] * 127), sample(*[WORK] * 126)),
                         stacks.Summary(counted=2, too_deep=1))

    def test_each_exec_starts_again(self) -> None:
        self.assertEqual(
            summary(EXEC, sample(START), EXEC, sample(LOADER), sample(START)),
            stacks.Summary(starting=1, counted=2, whole=2))

    def test_folded(self) -> None:
        self.assertEqual(
            stacks.folded(stacks.parse(2 * sample(LOADER, WORK, START))),
            'my prog;__libc_start_main;work;[ld.so.1] 2\n')
