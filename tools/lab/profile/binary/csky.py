# SPDX-License-Identifier: GPL-2.0
"""C-SKY ABIv2."""

from lab.profile.binary.code import (GROWS, SHRINKS, Code, Flow, Instruction,
                                     signed)

LR = 15
# By the upper 11 bits of a long instruction.
BR, JMP, JSR, LRW, JMPI, JSRI, POP, PUSH = (
    0x740, 0x746, 0x747, 0x754, 0x756, 0x757, 0x75e, 0x75f)
CONDITIONAL = (*range(0x741, 0x744), *range(0x748, 0x74e))


def _through(register: int) -> Flow:
    return Flow.END if register == LR else Flow.SWITCH


class Csky(Code):
    grain, function_alignment, call_sizes = 2, 2, (2, 4)
    clone_numbers, exit_numbers = (220, 435), (93,)

    def decode(self, address: int) -> Instruction:
        half = self.half(address)
        if half < 0xc000:
            return self._short(address, half)
        word = half << 16 | self.half(address + 2)
        op, near = word >> 21, address + 2 * signed(word, 16)
        if word >> 26 == 0x38 and word & 0x3ffffff != 2:        # bsr
            return Instruction(4, Flow.CALL, address + 2 * signed(word, 26))
        if op == BR or op in CONDITIONAL:
            return Instruction(4, Flow.JUMP if op == BR else Flow.BRANCH, near)
        if op in (LRW, JMPI, JSRI):
            flow = {LRW: Flow.NEXT, JMPI: Flow.END, JSRI: Flow.CALL}[op]
            return Instruction(4, flow,
                               literal=address + 4 * (word & 0xffff) & ~3)
        if op in (JMP, JSR):
            return Instruction(
                4, Flow.CALL if op == JSR else _through(half & 31))
        if op == POP:
            return Instruction(4, Flow.END, frame=SHRINKS)
        if op == PUSH:
            return Instruction(4, frame=GROWS)
        if half == 0xe5ce and not word & 0xe000:                # addi, subi sp
            return Instruction(4, frame=GROWS if word & 0x1000 else SHRINKS)
        return Instruction(4, number=word & 0xffff if half == 0xea07 else 0)

    @staticmethod
    def _short(address: int, half: int) -> Instruction:
        op = half >> 10
        if half in (0, 0x6c03):
            return Instruction(2, Flow.PADDING)
        if op in (1, 2, 3):                     # br, bt, bf
            return Instruction(2, Flow.JUMP if op == 1 else Flow.BRANCH,
                               address + 2 * signed(half, 10))
        if op == 4:                             # lrw
            words = half >> 3 & 0x60 | half & 31
            return Instruction(2, literal=address + 4 * words & ~3)
        if half & 0xffe0 == 0x1480:             # pop, which returns
            return Instruction(2, Flow.END, frame=SHRINKS)
        if half & 0xffe0 == 0x14c0:             # push
            return Instruction(2, frame=GROWS)
        if half & 0xfcc0 == 0x1400:             # addi sp, subi sp
            return Instruction(2, frame=GROWS if half & 0x20 else SHRINKS)
        if half & 0xffc3 == 0x7800:             # jmp
            return Instruction(2, _through(half >> 2 & 15))
        if half & 0xffc3 == 0x7bc1:             # jsr
            return Instruction(2, Flow.CALL)
        return Instruction(2, number=half & 0xff if half >> 8 == 0x37 else 0)
