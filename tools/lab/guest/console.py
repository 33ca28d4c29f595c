# SPDX-License-Identifier: GPL-2.0
"""What a guest's console says about its jobs and its kernel."""

import re
from dataclasses import dataclass, field

FATAL = re.compile(r'Kernel panic - not syncing|Initramfs unpacking failed')
# pseries always warns about its missing NVRAM.
COMPLAINT = re.compile(
    r'^WARNING: (?!nvram)|^BUG: |^Oops|[Kk]ernel BUG at |^Kernel bug detected'
    r'|Unable to handle kernel|^Unhandled kernel|^rcu: INFO: |^watchdog: BUG'
    r'|^Out of memory: |^-+\[ cut here \]|^UBSAN: |^INFO: '
    r'|Watchdog detected hard LOCKUP')


@dataclass
class Result:
    """One job.  Its status is None if it never ended."""
    lines: list[str] = field(default_factory=list)
    status: int | None = None
    timed_out: bool = False     # and so was asked to stop

    @property
    def output(self) -> str:
        return '\n'.join(self.lines).strip('\n')

    @property
    def ending(self) -> str:
        """The status, with the signal that it stands for in a shell."""
        number = (self.status or 0) - 128
        return f'status {self.status}' + (
            f' (killed by signal {number})' if 0 < number < 127 else '')

    @property
    def complaint(self) -> str:
        """The kernel's first warning during this job, if any."""
        return first_complaint(self.lines)


@dataclass
class Console:
    lines: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    done: bool = False
    has_files: bool = False
    failure: str = ''           # why the guest did not finish

    @property
    def running(self) -> bool:
        return bool(self.results) and self.results[-1].status is None

    def feed(self, line: str) -> bool:
        """Take one line; true if it shows that the guest has moved on."""
        self.lines.append(line)
        running = self.running
        ended = re.fullmatch(r'lab-init: status (\d+)', line)
        if running and ended:
            self.results[-1].status = int(ended[1])
            return True
        if FATAL.search(line):
            self.failure = f'the guest died: {line.strip()}'
        if running:
            self.results[-1].lines.append(line)
        elif line == 'lab-init: start':
            self.results.append(Result())
            return True
        elif line.startswith('lab-init: done'):
            self.done, self.has_files = True, line.endswith('with files')
        return False


def first_complaint(lines: list[str]) -> str:
    found = [line for line in lines if COMPLAINT.search(line)]
    return min(found, key=lambda line: 'cut here' in line, default='')
