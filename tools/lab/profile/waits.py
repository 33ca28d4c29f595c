# SPDX-License-Identifier: GPL-2.0
"""How long each sample of sched_switch then slept, by perf's switch records.

A thread gives the sample, a record as it goes out, and one as it comes back.
"""

import re
from decimal import Decimal

EVENT = 'sched:sched_switch'
SWITCH = re.compile(r'PERF_RECORD_SWITCH\w* +(IN|OUT)( +preempt)?')


class Waits:
    """A sample is known by its number in the recording."""

    def __init__(self) -> None:
        self.has_switches = False
        self.nanoseconds: dict[int, int] = {}
        self._leaving: dict[str, int] = {}                  # by thread
        self._asleep: dict[str, tuple[int, Decimal]] = {}

    @property
    def unfinished(self) -> int:
        return len(self._asleep)

    def note_sample(self, thread: str, number: int) -> None:
        self._leaving[thread] = number
        # It has run, so the record of its return was lost.
        self._asleep.pop(thread, None)

    def note_record(self, thread: str, seconds: Decimal, record: str) -> None:
        if not (switch := SWITCH.match(record)):
            return
        self.has_switches = True
        leaving = self._leaving.pop(thread, None)
        asleep = self._asleep.pop(thread, None)
        if switch[1] == 'IN' and asleep:
            number, since = asleep
            self.nanoseconds[number] = max(int((seconds - since) * 10**9), 0)
        elif switch[1] == 'OUT' and not switch[2] and leaving is not None:
            self._asleep[thread] = leaving, seconds
