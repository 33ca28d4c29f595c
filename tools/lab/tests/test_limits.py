# SPDX-License-Identifier: GPL-2.0
"""What a figure's limit, and an expected failure, let through."""

import unittest

from lab.core.errors import LabError
from lab.core.target import ExpectedFailure
from lab.measure import limits
from lab.measure.limits import Figure, Verdict


def verdict(figure, listed=None):
    expected = {figure.name: ExpectedFailure(listed, 'slow')} if listed else {}
    return limits.hold(figure, expected).verdict


def cost(value):
    return Figure('cost', value, 2300, spread=0.02)


def share(value, samples):
    return Figure('cut', value, 1, samples=samples)


class Limits(unittest.TestCase):
    def test_noise_does_not_stretch_a_limit(self):
        self.assertEqual(verdict(cost(2300)), Verdict.MET)
        self.assertEqual(verdict(cost(2301)), Verdict.MISSED)
        self.assertEqual(verdict(share(1.01, 100)), Verdict.MISSED)

    def test_a_listed_figure_may_not_get_worse(self):
        self.assertEqual(verdict(cost(3050), 3000), Verdict.EXPECTED)
        self.assertEqual(verdict(cost(3070), 3000), Verdict.WORSE)

    def test_a_listed_figure_must_go_once_it_passes(self):
        self.assertEqual(verdict(cost(2400), 3000), Verdict.EXPECTED)
        self.assertEqual(verdict(cost(2300), 3000), Verdict.MENDED)
        self.assertEqual(verdict(cost(2299), 2310), Verdict.EXPECTED)

    def test_more_samples_hold_a_share_tighter(self):
        self.assertEqual(verdict(share(23, 1000), 20), Verdict.EXPECTED)
        self.assertEqual(verdict(share(23, 10000), 20), Verdict.WORSE)

    def test_only_failures_stop_a_command(self):
        listed = {'cost': ExpectedFailure(3000, 'slow')}
        limits.enforce([limits.hold(cost(3000), listed),
                        limits.hold(share(0, 10), listed)])
        for value, said in ((4000, 'WORSE cost: 4,000'), (9, 'take it out')):
            with self.assertRaisesRegex(LabError, said):
                limits.enforce([limits.hold(cost(value), listed)])
