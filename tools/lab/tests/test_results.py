# SPDX-License-Identifier: GPL-2.0
"""Nothing that went wrong in a test program or a guest counts as a pass."""

import contextlib
import io
import unittest

from lab.build import kconfig
from lab.checks import checkpatch, selftest, tap, upstream_tests
from lab.checks.tally import Case, Outcome, Tally
from lab.core.errors import LabError, from_first_error
from lab.guest.console import Console

PASS, FAIL, SKIP = Outcome.PASS, Outcome.FAIL, Outcome.SKIP


def outcomes(output: str, status: int | None) -> list[Outcome]:
    return [case.outcome for case in tap.parse('p', output, status)]


def judged(text: str) -> dict[str, Outcome]:
    console = Console()
    for line in text.split('|'):
        console.feed(line)
    return {case.name: case.outcome
            for case in selftest.judge_console(['p'], console)}


class Tap(unittest.TestCase):
    def test_cases(self) -> None:
        self.assertEqual(
            tap.parse('p', '1..3\nok 1 a\n# why\nnot ok 2 b\n'
                           'ok 3 c # SKIP no PMU', 1),
            [Case('p: a', PASS), Case('p: b', FAIL, '# why'),
             Case('p: c', SKIP, 'no PMU')])

    def test_program_that_goes_wrong(self) -> None:
        self.assertEqual(outcomes('1..2\nok 1 a', 0), [PASS, FAIL])
        self.assertEqual(outcomes('1..1\nok 1 a', 139), [PASS, FAIL])
        self.assertEqual(outcomes('1..1\nok 1 a', None), [PASS, FAIL])
        self.assertEqual(outcomes('', 0), [FAIL])

    def test_program_that_skips(self) -> None:
        self.assertEqual(outcomes('1..0 # SKIP no CPU', 4), [SKIP])

    def test_a_directive_excuses_no_failure(self) -> None:
        for directive in ('SKIP no PMU', 'TODO', 'XFAIL'):
            self.assertEqual(outcomes(f'1..1\nnot ok 1 a # {directive}', 0),
                             [FAIL])
        self.assertEqual(outcomes('1..0 # SKIP no CPU', 139), [FAIL])
        self.assertEqual(outcomes('1..3', 4), [FAIL])

    def test_figure_belongs_to_the_next_failure(self) -> None:
        cases = tap.parse('p', '1..2\n# figure: 7\nnot ok 1 a\nnot ok 2 b', 1)
        self.assertEqual([case.figure for case in cases], [7, None])


class Totals(unittest.TestCase):
    def finish(self, *results: Outcome) -> None:
        tally = Tally()
        with contextlib.redirect_stdout(io.StringIO()):
            tally.run('suite', lambda: [Case('a', each) for each in results])
            tally.finish()

    def test_something_must_pass_and_nothing_fail(self) -> None:
        self.finish(PASS, SKIP)
        self.assertRaises(SystemExit, self.finish, PASS, FAIL)
        self.assertRaisesRegex(LabError, 'nothing passed', self.finish, SKIP)
        self.assertRaisesRegex(LabError, 'nothing passed', self.finish)


class Kernel(unittest.TestCase):
    JOB = 'lab-init: start|1..1|ok 1 a|{}|lab-init: status 0|lab-init: done'

    def test_warning_fails_a_test_that_passed(self) -> None:
        self.assertEqual(judged(self.JOB.format('WARNING: core.c:1 at f')),
                         {'p: a': PASS, 'p: kernel warning': FAIL})

    def test_warning_while_booting(self) -> None:
        self.assertEqual(judged('BUG: bad|' + self.JOB.format('')),
                         {'p: a': PASS, 'kernel warning': FAIL})
        self.assertEqual(judged('WARNING: nvram|' + self.JOB.format('')),
                         {'p: a': PASS})

    def test_panic(self) -> None:
        self.assertEqual(judged('lab-init: start|Kernel panic - not syncing'),
                         {'p': FAIL, 'guest': FAIL})

    def test_dropped_option(self) -> None:
        got = kconfig.parse('CONFIG_A=y\n# CONFIG_B is not set\n')
        kconfig.verify({'A': 'y', 'B': 'n', 'C': 'n'}, got)
        with self.assertRaisesRegex(LabError, 'CONFIG_B=y'):
            kconfig.verify({'B': 'y'}, got)
        with self.assertRaisesRegex(LabError, 'CONFIG_UNWIND_CODE=y'):
            kconfig.verify({}, {'HAVE_UNWIND_CODE': 'y'})


class BuildLog(unittest.TestCase):
    NOISE = '  CC      other.o\n' * 100

    def test_early_error_is_shown(self) -> None:
        self.assertIn('a.c:1: error: bad', from_first_error(
            f'{self.NOISE}a.c:1: error: bad\n{self.NOISE}', 40))

    def test_otherwise_the_end(self) -> None:
        self.assertIn('Killed', from_first_error(f'{self.NOISE}Killed\n', 40))


class Checkpatch(unittest.TestCase):
    def test_only_listed_reports_are_excused(self) -> None:
        report = 'kernel/a.c:3: CHECK:SPACING: spaces preferred'
        self.assertEqual(checkpatch.unexcused(
            f':9: ERROR:MISSING_SIGN_OFF: Missing\n{report}\ntotal: 1'),
            report)


class Lockups(unittest.TestCase):
    def test_each_detector_fails_the_test(self) -> None:
        for line in ('watchdog: BUG: soft lockup - CPU#1 stuck for 41s!',
                     'watchdog: CPU1: Watchdog detected hard LOCKUP on cpu 0',
                     'INFO: NMI handler (perf) took too long to run: 2 msecs',
                     'rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:'):
            results = judged(f'lab-init: start|1..1|{line}|ok 1 a|'
                             'lab-init: status 0')
            self.assertEqual(results.get('p: kernel warning'), FAIL, line)


class AgainstStock(unittest.TestCase):
    def verdict(self, stock: Outcome | None, ours: Outcome | None,
                name: str = 't') -> list[Outcome]:
        runs = [{name: Case(name, outcome)} if outcome else {}
                for outcome in (stock, ours)]
        return [case.outcome for case in upstream_tests.compare(*runs)]

    def test_worse_than_stock_fails(self) -> None:
        for stock, ours in ((PASS, FAIL), (PASS, SKIP), (PASS, None),
                            (SKIP, FAIL), (None, FAIL)):
            self.assertEqual(self.verdict(stock, ours), [FAIL], (stock, ours))

    def test_no_worse_than_stock(self) -> None:
        self.assertEqual(self.verdict(FAIL, PASS), [PASS])
        self.assertEqual(self.verdict(FAIL, FAIL), [SKIP])
        self.assertEqual(self.verdict(SKIP, SKIP), [SKIP])
        self.assertEqual(self.verdict(FAIL, None, 'guest'), [])

    def test_stock_excuses_no_hang_or_warning(self) -> None:
        for name in ('guest', 'kernel warning', 'p: kernel warning'):
            self.assertEqual(self.verdict(FAIL, FAIL, name), [FAIL])
