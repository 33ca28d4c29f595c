# SPDX-License-Identifier: GPL-2.0
"""Finding the emulator, and running it under a time limit."""

import contextlib
import os
import select
import shutil
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import Callable, Iterator

from lab.core import apt, process
from lab.core.errors import LabError
from lab.core.target import Target

# Debian 12's own 7.2 livelocks on Malta under -icount.
MINIMUM_VERSION = '1:10'
# 16 ns of guest time is then one instruction, however busy the host is.
# The date and the seed leave the guest less to differ by from run to run.
ICOUNT = ['-icount', 'shift=4,sleep=off', '-rtc', 'base=2026-01-01,clock=vm',
          '-seed', '1']


def machine(target: Target) -> list[str]:
    """The start of the command line."""
    name = os.environ.get('QEMU') or target.qemu[0]
    if target.qemu_package and not os.environ.get('QEMU'):
        apt.install([target.qemu_package], backport=MINIMUM_VERSION)
    program = shutil.which(name)
    if not program:
        raise LabError(f'{name} is not installed; put it on PATH or give '
                       'its path as QEMU=')
    return [program, *target.qemu[1:], '-nodefaults', '-nic', 'none',
            '-display', 'none', '-no-reboot']


class Emulator:
    def __init__(self, child: subprocess.Popen[bytes],
                 echo: Callable[[bytes], object]) -> None:
        assert child.stdout
        self._pipe = child.stdout.fileno()
        self._keyboard = child.stdin
        self._echo = echo
        self._pending = b''

    def press_enter(self) -> None:
        assert self._keyboard
        os.write(self._keyboard.fileno(), b'\n')

    def read_line(self, deadline: float) -> str | None:
        """A console line, or None when QEMU is gone.  Raises TimeoutError."""
        while b'\n' not in self._pending:
            left = deadline - time.monotonic()
            if left <= 0 or not select.select([self._pipe], [], [], left)[0]:
                raise TimeoutError
            data = os.read(self._pipe, 65536)
            if not data and not self._pending:
                return None
            self._echo(data)
            self._pending += data or b'\n'
        line, _, self._pending = self._pending.partition(b'\n')
        return line.decode(errors='replace').rstrip('\r')


@contextlib.contextmanager
def start(command: list[str], log: Path, interactive: bool,
          ) -> Iterator[Emulator]:
    """Run QEMU until the block ends, then SIGKILL it."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(log.open('wb', buffering=0))
        if interactive and sys.stdin.isatty():
            stack.callback(termios.tcsetattr, 0, termios.TCSANOW,
                           termios.tcgetattr(0))

        def echo(data: bytes) -> None:
            file.write(data)
            if interactive:
                os.write(sys.stdout.fileno(), data)

        # setpriv takes QEMU down even when this process is killed outright.
        child = stack.enter_context(subprocess.Popen(
            ['setpriv', '--pdeathsig', 'KILL', *command],
            stdin=None if interactive else subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env=process.environment()))
        stack.callback(child.kill)
        yield Emulator(child, echo)
