# SPDX-License-Identifier: GPL-2.0
"""A32 and Thumb-2, little-endian.  Addresses have no mode bit."""

from lab.profile.binary.code import (GROWS, SHRINKS, Code, Flow, Instruction,
                                     signed)

IP, LR = 12, 14
ALWAYS = 0xe
# How many words around an address tell its instruction set.
NEIGHBOURS = 16
# An IT instruction is at most so many bytes before the last of its block.
IT_REACH = 14
# add ip, pc; add ip, ip; ldr pc, [ip]
PLT = {0xe28fc: Flow.NEXT, 0xe28cc: Flow.NEXT, 0xe5bcf: Flow.END}


def _through(register: int) -> Flow:
    return Flow.END if register in (IP, LR) else Flow.SWITCH


def _if_conditional(instruction: Instruction) -> Instruction:
    if instruction.flow is Flow.JUMP:
        return instruction._replace(flow=Flow.BRANCH)
    if instruction.flow in (Flow.END, Flow.SWITCH):
        return Instruction(instruction.size)
    return instruction


class Arm(Code):
    mode_bit = 1
    clone_numbers, exit_numbers = (120, 435), (1,)


class A32(Arm):
    def reader_at(self, address: int, is_return: bool) -> type[Code]:
        """A sampled pc has no mode bit.  But most of A32 is unconditional."""
        if address & 1:
            return Thumb
        first = (address & ~3) - 2 * NEIGHBOURS
        tops = [self.word(first + 4 * n) >> 28 for n in range(NEIGHBOURS)]
        # Most data begins with 0, and tells nothing.
        is_a32 = 2 * tops.count(ALWAYS) > len(tops) - tops.count(0)
        return A32 if is_return or is_a32 else Thumb

    def decode(self, address: int) -> Instruction:
        word = self.word(address)
        if word >> 28 == 0xf:                   # blx, to Thumb
            return Instruction(4, Flow.CALL if word >> 25 & 7 == 5
                               else Flow.NEXT)
        plain = self._unconditional(address, word & 0xfffffff)
        return plain if word >> 28 == ALWAYS else _if_conditional(plain)

    @staticmethod
    def _unconditional(address: int, word: int) -> Instruction:
        if word in (0, 0x320f000, 0x1a00000):   # nop; mov r0, r0
            return Instruction(4, Flow.PADDING)
        if word >> 25 == 5:                     # b, bl
            return Instruction(4, Flow.CALL if word >> 24 & 1 else Flow.JUMP,
                               address + 8 + 4 * signed(word, 24))
        if word >> 4 == 0x12fff3:               # blx
            return Instruction(4, Flow.CALL)
        if word >> 4 in (0x12fff1, 0x1a0f00):   # bx; mov pc
            return Instruction(4, _through(word & 15))
        if word >> 12 in (0x08ff, 0x79ff):      # add pc, pc; ldr pc, [pc, r]
            return Instruction(4, Flow.SWITCH)
        if word & 0xe108000 == 0x8108000 or word & 0xe50f000 == 0x410f000:
            return Instruction(4, Flow.END, frame=SHRINKS)      # loads pc
        if word >> 16 == 0x92d or word >> 12 in (0x52de, 0x24dd):
            return Instruction(4, frame=GROWS)                  # push, sub sp
        if word >> 16 == 0x8bd or word >> 12 in (0x49de, 0x28dd):
            return Instruction(4, frame=SHRINKS)                # pop, add sp
        if word >> 16 == 0x59f:                 # ldr, of a literal
            return Instruction(4, literal=address + 8 + (word & 0xfff))
        return Instruction(4, number=word & 0xff * (word >> 8 == 0x3a070))


class Thumb(Arm):
    grain, function_alignment, call_sizes = 2, 2, (2, 4)

    def decode(self, address: int) -> Instruction:
        half = self.half(address)
        # The PLT is A32, and a function comes right after its last jump.
        if not address % 4 and (flow := PLT.get(self.word(address) >> 12)):
            return Instruction(4, flow)
        plain = self._short(address, half) if half < 0xe800 else \
            self._long(address, half, self.half(address + 2))
        if plain.flow in (Flow.JUMP, Flow.END) and self._ends_block(address):
            return _if_conditional(plain)
        return plain

    def _ends_block(self, address: int) -> bool:
        """Whether this is the last instruction that an IT governs."""
        for start in range(address - IT_REACH, address, 2):
            half, at = self.half(start), start + 2
            if half >> 8 == 0xbf and half & 15:
                for _ in range(4 - (half & -half).bit_length()):
                    at += 2 if self.half(at) < 0xe800 else 4
                if at == address:
                    return True
        return False

    @staticmethod
    def _short(address: int, half: int) -> Instruction:
        pc = address + 4
        if half in (0, 0xbf00, 0x46c0):         # nop; mov r8, r8
            return Instruction(2, Flow.PADDING)
        if half >> 11 == 0x1c:                  # b
            return Instruction(2, Flow.JUMP, pc + 2 * signed(half, 11))
        if 0xd000 <= half < 0xde00:             # b, conditional
            return Instruction(2, Flow.BRANCH, pc + 2 * signed(half, 8))
        if half & 0xf500 == 0xb100:             # cbz, cbnz
            return Instruction(2, Flow.BRANCH,
                               pc + (half >> 3 & 0x40 | half >> 2 & 0x3e))
        if half >> 7 == 0x8f:                   # blx
            return Instruction(2, Flow.CALL)
        if half >> 7 == 0x8e or half & 0xff87 == 0x4687:        # bx; mov pc
            return Instruction(2, _through(half >> 3 & 15))
        if half >> 8 in (0xbd, 0xde):           # pop {pc}; udf
            return Instruction(2, Flow.END, frame=SHRINKS)
        if half >> 9 == 0x5a or half >> 7 == 0x161:             # push, sub sp
            return Instruction(2, frame=GROWS)
        if half >> 8 == 0xbc or half >> 7 == 0x160:             # pop, add sp
            return Instruction(2, frame=SHRINKS)
        if half >> 11 == 9:                     # ldr, of a literal
            return Instruction(2, literal=(pc & ~3) + 4 * (half & 0xff))
        return Instruction(2, number=half & 0xff * (half >> 8 == 0x27))

    def _long(self, address: int, first: int, second: int) -> Instruction:
        pc, word = address + 4, first << 16 | second
        if word == 0xf3af8000:                  # nop.w
            return Instruction(4, Flow.PADDING)
        if first >> 11 == 0x1e and second >> 15:
            return self._branch(pc, first, second)
        if word >> 5 == 0xe8dff000 >> 5:        # tbb, tbh
            return self._table(pc, 1 + (second >> 4 & 1))
        if word & 0xffd08000 == 0xe8908000 or word & 0xff70f000 == 0xf850f000:
            return Instruction(4, Flow.END, frame=SHRINKS)      # loads pc
        if first == 0xe92d or word & 0xfbef8f00 in (0xf1ad0d00, 0xf2ad0d00):
            return Instruction(4, frame=GROWS)                  # push, sub sp
        if first == 0xe8bd or word & 0xfbef8f00 in (0xf10d0d00, 0xf20d0d00):
            return Instruction(4, frame=SHRINKS)                # pop, add sp
        if first == 0xf8df:                     # ldr, of a literal
            return Instruction(4, literal=(pc & ~3) + (second & 0xfff))
        return Instruction(4, number=word & 0xff * (word >> 8 == 0xf04f07))

    @staticmethod
    def _branch(pc: int, first: int, second: int) -> Instruction:
        sign, j1, j2 = first >> 10 & 1, second >> 13 & 1, second >> 11 & 1
        if not second & 0x5000:
            if first >> 7 & 7 == 7:             # a hint, or a system register
                return Instruction(4)
            return Instruction(4, Flow.BRANCH, pc + 2 * signed(
                sign << 19 | j2 << 18 | j1 << 17 | (first & 0x3f) << 11
                | second & 0x7ff, 20))
        if not second & 0x1000:                 # blx, to A32
            return Instruction(4, Flow.CALL)
        return Instruction(
            4, Flow.CALL if second & 0x4000 else Flow.JUMP, pc + 2 * signed(
                sign << 23 | (j1 == sign) << 22 | (j2 == sign) << 21
                | (first & 0x3ff) << 11 | second & 0x7ff, 24))

    def _table(self, start: int, width: int) -> Instruction:
        """With its table, which ends by the nearest case; to the furthest."""
        at, nearest, furthest = start, start + 0x20000, start
        while at < nearest:
            case = start + 2 * int.from_bytes(self.read(at, width), 'little')
            if case <= at:
                break
            at, nearest, furthest = (at + width, min(nearest, case),
                                     max(furthest, case))
        return Instruction(4 + (at - start + 1 & ~1), Flow.BRANCH, furthest)
