# SPDX-License-Identifier: GPL-2.0
"""What a figure's limit, and an expected failure, let through."""

import unittest

from lab.core import target
from lab.core.errors import LabError
from lab.core.target import ExpectedFailure
from lab.measure import accuracy, limits, oracle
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

    def test_jitter_covers_a_small_figure_only_if_it_is_listed(self):
        for value, listed, expected in ((12, [15], Verdict.EXPECTED),
                                        (22, [15], Verdict.EXPECTED),
                                        (24, [15], Verdict.WORSE),
                                        (6, [15], Verdict.MENDED),
                                        (16, [], Verdict.MISSED)):
            figure = limits.Figure('cost', value, 15, jitter=8)
            self.assertEqual(verdict(figure, *listed), expected)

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

    def test_a_row_that_could_not_be_measured_fails(self):
        with self.assertRaisesRegex(LabError, 'the guest hung'):
            limits.enforce([], ['the guest hung'])


class Accuracy(unittest.TestCase):
    def misses(self, counts, build=''):
        score = oracle.parse(f'total {counts} bytes=100')
        result = accuracy.Comparison(
            target.load('mips'), build, 1000, ['patched'],
            {'xz': accuracy.Row('cfi', scores={'patched': score})})
        return [each.figure.name for each in result.findings()
                if each.verdict.fails]

    def test_each_limit(self):
        for counts, missed in (
                ('exact=995 cut=4 wrong=1 no-truth=20', []),
                ('exact=998 cut=0 wrong=2 no-truth=0', ['xz wrong']),
                ('exact=900 cut=100 wrong=0 no-truth=0', ['xz not exact']),
                ('exact=1000 cut=0 wrong=0 no-truth=21', ['xz no truth']),
                ('exact=0 cut=0 wrong=0 no-truth=9', ['xz no truth'])):
            self.assertEqual(self.misses(counts), missed)

    def test_another_build_has_figures_of_its_own(self):
        self.assertEqual(
            self.misses('exact=0 cut=9 wrong=0 no-truth=0', '-Os'),
            ['-Os xz not exact'])
