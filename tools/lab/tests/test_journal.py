# SPDX-License-Identifier: GPL-2.0
"""Resuming "make test-all"."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from lab.checks import journal
from lab.checks.tally import Case, Outcome
from lab.core.settings import Settings

PASS, FAIL = Outcome.PASS, Outcome.FAIL


class Resuming(unittest.TestCase):
    def setUp(self):
        directory = self.enterContext(tempfile.TemporaryDirectory())
        self.path = Path(directory, 'journal')
        self.enterContext(contextlib.redirect_stdout(io.StringIO()))

    def attempt(self, *endings):
        """Three suites of one name; return which of them ran."""
        self.tally, ran = journal.ResumingTally(self.path), []

        def suite(number):
            ran.append(number)
            yield Case('first', PASS)
            if not isinstance(endings[number], Outcome):
                raise endings[number]
            yield Case('second', endings[number])

        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            for number in range(3):
                self.tally.run('selftests', lambda: suite(number))
            self.tally.finish()
        return ran

    def test_only_failed_and_unfinished_suites_run_again(self):
        self.assertEqual(self.attempt(FAIL, PASS, KeyboardInterrupt),
                         [0, 1, 2])
        self.assertEqual(self.attempt(PASS, FAIL, PASS), [0, 2])
        self.assertEqual(self.tally.counts, {PASS: 6})

    def test_a_run_after_a_whole_one_starts_afresh(self):
        self.attempt(PASS, PASS, PASS)
        self.assertEqual(self.attempt(PASS, PASS, PASS), [0, 1, 2])

    def test_a_crash_in_one_suite_stops_no_other(self):
        self.assertEqual(self.attempt(KeyError('x'), PASS, PASS), [0, 1, 2])
        self.assertEqual(self.tally.counts[FAIL], 1)

    def test_another_kernel_has_another_journal(self):
        self.assertNotEqual(journal.location(Settings({})),
                            journal.location(Settings({'LINUX': '/x'})))
