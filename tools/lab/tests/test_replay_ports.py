# SPDX-License-Identifier: GPL-2.0
"""Replaying a signal handler's sample on powerpc and C-SKY.

The handler is a leaf, and has interrupted a leaf.  The code is given as
numbers, since C-SKY's assembler is not always there.
"""

import os
import struct
import tempfile
import unittest
from pathlib import Path
from typing import Mapping

from lab.core.settings import Settings
from lab.measure import replay
from lab.series import linux
from lab.tests.recordings import (BLOCK, IN_USER, LINK, MMAP, NR_REGS, PC, PID,
                                  SAMPLE, USER_CONTEXT)

EM_PPC, EM_PPC64, EM_CSKY = 20, 21, 252
BASE, VDSO, STACK = 0x10000, 0x20000, 0x7f0000
CODE = BASE + 0x100
STACK_BYTES = 2048
BLR, NOP, SC = 0x4e800020, 0x60000000, 0x44000002
BL_BACK_4, POP_128, LI_RT_SIGRETURN = 0x4bfffffd, 0x38210080, 0x380000ac


class Ports(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)

    def assert_replayed(self, machine: int, order: str, word: str,
                        code: bytes, sp: int, link: int,
                        slots: Mapping[int, int], chain: list[int]) -> None:
        def pack(layout: str, *values: int | bytes) -> bytes:
            return struct.pack(order + layout, *values)

        def mmap(name: bytes, start: int) -> bytes:
            return pack('IHHII3Q8s', MMAP, 0, 48, PID, PID, start, 0x1000, 0,
                        name)

        (self.directory / 'a').write_bytes(pack(
            '4sBB12xH236x', b'\x7fELF', 1 + (word == 'Q'), 1 + (order == '>'),
            machine) + code.ljust(0xf00, b'\0'))
        stack = bytearray(STACK_BYTES)
        for at, value in slots.items():
            struct.pack_into(order + word, stack, at, value)
        regs = {PC: CODE, LINK: link, sp: STACK}
        entries = [USER_CONTEXT, *chain]
        path = self.directory / 'recording'
        path.write_bytes(b''.join([
            pack(f'{4 + NR_REGS}Q', int.from_bytes(b'UWNDLVE1', 'little'), 0,
                 2 ** NR_REGS - 1, sp, *range(NR_REGS)),
            mmap(b'/a', BASE), mmap(b'[vdso]', VDSO),
            pack(f'IHHQIIQ{len(entries) + 2 + NR_REGS}Q', SAMPLE, IN_USER, 0,
                 CODE, PID, PID, len(entries), *entries, 1,
                 *(regs.get(reg, 0) for reg in range(NR_REGS)), len(stack)),
            *(b'\1' + stack[at:at + BLOCK]
              for at in range(0, len(stack), BLOCK))]))
        tools = replay.Tools.build(linux.choose(Settings(dict(os.environ))))
        self.assertEqual(tools.compare(path, [f'-r{self.directory}']),
                         replay.Agreement(1, 0, 0, 0, 0))

    def test_powerpc(self) -> None:
        caller, trampoline, old_sp = CODE + 8, CODE + 16, 1024
        for machine, order, word, first, pointer, regs in (
                (EM_PPC64, '<', 'Q', POP_128, 128 + 224, 128 + 232),
                (EM_PPC64, '>', 'Q', POP_128, 128 + 224, 128 + 232),
                (EM_PPC, '>', 'I', None, 80 + 176, 80 + 320)):
            code = [BLR, BL_BACK_4, NOP, NOP, *filter(None, [first]),
                    LI_RT_SIGRETURN, SC]
            size = struct.calcsize(word)
            with self.subTest(order + word):
                self.assert_replayed(
                    machine, order, word,
                    struct.pack(f'{order}{len(code)}I', *code), 1, trampoline,
                    {0: STACK + old_sp, pointer: STACK + regs,
                     regs + size: STACK + old_sp, regs + 32 * size: CODE,
                     regs + 36 * size: caller},
                    [USER_CONTEXT, CODE, trampoline, CODE, caller])

    def test_csky(self) -> None:
        (self.directory / 'recording.vdso').write_bytes(
            struct.pack('<64x4H4024x', 0xea07, 139, 0xc000, 0x2020))
        caller, regs = CODE + 6, 160
        # rts; bsr to that
        self.assert_replayed(
            EM_CSKY, '<', 'I', struct.pack('<3H', 0x783c, 0xe3ff, 0xffff), 14,
            VDSO + 64, {regs + 4: caller, regs + 8: CODE,
                        regs + 16: STACK + 1024},
            [CODE, VDSO + 64, CODE, caller])
