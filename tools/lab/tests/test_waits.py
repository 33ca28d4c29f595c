# SPDX-License-Identifier: GPL-2.0
"""Weighing the samples of sched_switch by the time asleep."""

import unittest

from lab.profile import script


def sample(thread, function, event='sched:sched_switch'):
    return f'my prog {thread} 1.0: 1 {event}: \n\t 10 {function} (/x)\n\n'


def switch(thread, time, how):
    return f'my prog {thread} {time}: PERF_RECORD_SWITCH{how}\n'


def weights(*lines):
    return [(each.frames[0].symbol, each.period)
            for each in script.parse(''.join(lines)).weighed()]


class Waits(unittest.TestCase):
    def test_each_thread_has_its_own_wait(self):
        for a, b, kind in (('7/7', '7/8', ' '), ('    7', '    8', ' '),
                           ('7/7 [000]', '7/8 [001]', '_CPU_WIDE ')):
            self.assertEqual(weights(
                sample(a, 'f'), switch(a, '99999999.000000001', f'{kind}OUT'),
                sample(b, 'g'), switch(b, '99999999.25', f'{kind}OUT'),
                switch(b, '99999999.5', f'{kind}IN'),
                switch(a, '99999999.75', f'{kind}IN')),
                [('g', 250000000), ('f', 749999999)])

    def test_a_preempted_thread_is_not_asleep(self):
        self.assertEqual(weights(
            sample('7/7', 'f'), switch('7/7', '1.0', ' OUT preempt'),
            switch('7/7', '2.0', ' IN')), [])

    def test_a_wait_with_a_record_missing_is_left_out(self):
        lines = [sample('7/7', 'f'), switch('7/7', '1.0', ' OUT'),
                 switch('7/7', '2.0', ' IN'), sample('7/7', 'g'),
                 switch('7/7', '4.0', ' OUT'), switch('7/7', '7.0', ' IN')]
        first, second = ('f', 10**9), ('g', 3 * 10**9)
        for lost in range(6):
            self.assertEqual(weights(*lines[:lost], *lines[lost + 1:]),
                             [second if lost < 3 else first])
        self.assertEqual(
            script.parse(''.join(lines[:-1])).sleeps.unfinished, 1)

    def test_other_recordings_keep_their_periods(self):
        self.assertEqual(weights(sample('7/7', 'f')), [('f', 1)])
        self.assertEqual(weights(
            sample('7/7', 'f', 'cpu-clock'), switch('7/7', '1.0', ' OUT'),
            switch('7/7', '2.0', ' IN')), [('f', 1)])
