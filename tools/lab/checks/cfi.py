# SPDX-License-Identifier: GPL-2.0
"""Checking a target's kernel and C library against CFI, with no emulator."""

from pathlib import Path
from typing import Iterator

from lab.build import kernel, toolchain
from lab.checks.tally import Case, Outcome
from lab.core import process
from lab.core.settings import Settings
from lab.measure import oracle
from lab.series import linux

# In percent: at least 99.5 are then right.
MAX_WRONG, MAX_GAVE_UP = '0.05', '0.45'


def cases(settings: Settings) -> Iterator[Case]:
    target = settings.target
    env = toolchain.prepare(target)
    tool = oracle.host_tool(linux.choose(settings), 'cfi-check')
    libc = Path(process.output(
        [f'{target.cross}gcc', '-print-file-name=libc.so.6'], env=env).strip())
    for file in libc, kernel.build(settings).vmlinux:
        name = f'{target.name} CFI of {file.name}'
        if not file.is_absolute():
            yield Case(name, Outcome.SKIP, 'the toolchain has no such file')
            continue
        done = process.attempt([tool, '-d', f'{target.cross}objdump',
                                '-w', MAX_WRONG, '-g', MAX_GAVE_UP, file],
                               env=env)
        yield Case(name, Outcome.FAIL if done.returncode else Outcome.PASS,
                   done.stdout + done.stderr)
