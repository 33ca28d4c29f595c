# SPDX-License-Identifier: GPL-2.0
"""Reading what bench/meter.c writes."""

import unittest

from lab.core.errors import LabError
from lab.measure import costs

OUTPUT = '''\
                       user kernel
frames                  100      7
cache_misses             10      1
48000 20 216
16000 20 216
17600 19 208
                       user kernel
frames                  159      9
cache_misses             30      1
'''


class MeterOutput(unittest.TestCase):
    def test_time_becomes_instructions_less_the_overhead(self) -> None:
        profile = costs.parse(OUTPUT, 'user', overhead=100)
        self.assertEqual(profile.samples[0], costs.Sample(2900, 20, 216))
        self.assertEqual(profile.percentile(50), 1000)
        self.assertEqual(profile.percentile(100), 2900)

    def test_counters_are_those_of_this_run_and_mode(self) -> None:
        self.assertEqual(costs.parse(OUTPUT, 'user').counters,
                         {'frames': 59, 'cache_misses': 20})
        self.assertEqual(costs.parse(OUTPUT, 'kernel').counters,
                         {'frames': 2, 'cache_misses': 0})

    def test_the_learner_counts_towards_the_total(self) -> None:
        profile = costs.parse(f'learner_us 7 0\n{OUTPUT}learner_us 55 0\n',
                              'user')
        self.assertEqual(profile.learner(), 1000)
        self.assertEqual(profile.total(), 2700)

    def test_pooled_runs_share_their_learners_time(self) -> None:
        profile = costs.pool([costs.parse(
            f'learner_us 0 0\n{OUTPUT}learner_us {us} 0\ntable_bytes {us} 0\n',
            'user') for us in (96, 0)])
        self.assertEqual(len(profile.samples), 6)
        self.assertEqual(profile.learner(), 1000)
        self.assertEqual(profile.counters['table_bytes'], 96)

    def test_no_samples_is_an_error(self) -> None:
        with self.assertRaisesRegex(LabError, 'no samples'):
            costs.parse('frames 1 2\n', 'user')
