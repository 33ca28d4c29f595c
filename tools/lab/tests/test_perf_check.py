# SPDX-License-Identifier: GPL-2.0
"""The judges of "make perf-test" fail when they should."""

import tempfile
import unittest
from pathlib import Path

from lab.checks import perf_check
from lab.checks.tally import Outcome


def dump(*frames: str) -> str:
    return ''.join(f'\t 1f0 {name}\n' for name in frames) + '\n'


class Judges(unittest.TestCase):
    def test_perf_test_verdicts(self) -> None:
        output = (' 1: one    : Running (2 active)\n 1: one    : Ok\n'
                  ' 2: two    :\n 2.1: part : FAILED!\n 3: three  : Skip\n'
                  ' 4: hung   : Running (1 active)\n')
        cases = perf_check.perf_test_cases('x', output, ('one', 'hung'))
        self.assertEqual([(case.name, case.outcome) for case in cases], [
            ('x: one', Outcome.PASS), ('x: part', Outcome.FAIL),
            ('x: three', Outcome.SKIP), ('x: hung', Outcome.FAIL)])

    def test_only_white_space_may_differ(self) -> None:
        for guest, host, outcome in (('a   1', ' a 1', Outcome.PASS),
                                     ('a 1', 'a 2', Outcome.FAIL),
                                     ('', '', Outcome.FAIL)):
            with tempfile.NamedTemporaryFile('w') as file:
                print(guest, file=file, flush=True)
                case = perf_check.compare(Path(file.name), ['echo', host])
            self.assertIs(case.outcome, outcome)

    def test_every_dump_must_reach_main(self) -> None:
        whole = dump(*perf_check.CALL_PATH, '_start')
        for script, outcome in ((dump('_start') + whole, Outcome.PASS),
                                (whole + dump('touch'), Outcome.FAIL),
                                (dump('_start'), Outcome.FAIL)):
            self.assertIs(perf_check.check_dwarf(script).outcome, outcome)
