# SPDX-License-Identifier: GPL-2.0
"""powerpc, of 32 and 64 bits."""

from lab.profile.binary.code import (GROWS, SHRINKS, Code, Flow, Instruction,
                                     signed)

NOPS = (0x60000000, 0x60420000)
TRAP = 0x7fe00008
# In the third and fourth bytes of a traceback table.
HAS_OFFSET, HAS_NAME = 0x20, 0x40
MAX_TRACEBACK_SIZE = 128


class PowerPC(Code):
    clone_numbers, exit_numbers = (120, 435), (1,)

    def decode(self, address: int) -> Instruction:
        word = self.word(address)
        op, links, always = word >> 26, word & 1, word >> 21 & 20 == 20
        if not word and self.elf.is_64bit:
            return Instruction(self._traceback_size(address), Flow.PADDING)
        if not word or word in NOPS:
            return Instruction(4, Flow.PADDING)
        if op == 18:                                    # b, bl
            return Instruction(4, Flow.CALL if links else Flow.JUMP,
                               address + signed(word & ~3, 26))
        if op == 16 and not links:                      # bc
            return Instruction(4, Flow.BRANCH, address + signed(word & ~3, 16))
        if op == 19 and word >> 1 & 0x1ff == 16:        # blr, bctr
            return Instruction(
                4, Flow.CALL if links else Flow.NEXT if not always
                else Flow.SWITCH if word & 0x400 else Flow.END)
        if word == TRAP:
            return Instruction(4, Flow.END)
        if word >> 16 == 0x9421 or word & 0xffff0003 == 0xf8210001 \
                or word & 0xffff07fe in (0x7c21016e, 0x7c21016a):
            return Instruction(4, frame=GROWS)          # stwu r1, stdu r1
        if word >> 16 == 0x3821:                        # addi r1, r1
            return Instruction(4, frame=SHRINKS)
        if word >> 16 == 0x3800:                        # li r0
            return Instruction(4, number=word & 0xffff)
        # ELFv2 finds its TOC by addis r2, r12 or by lis r2.
        return Instruction(4, is_entry=self.elf.is_64bit
                           and word >> 16 in (0x3c4c, 0x3c40))

    def _traceback_size(self, address: int) -> int:
        """A zero ends a function, and a table that describes it follows."""
        table = self.read(address + 4, 8)
        if table[0]:
            return 4
        size = 12 + 4 * bool(table[2] & HAS_OFFSET)
        if table[3] & HAS_NAME:
            size += 2 + self.half(address + size)
        return size + -size % 4 if size <= MAX_TRACEBACK_SIZE else 4
