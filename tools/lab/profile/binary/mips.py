# SPDX-License-Identifier: GPL-2.0
"""MIPS32 and MIPS64, MIPS16 and microMIPS.  Addresses have no mode bit."""

from abc import abstractmethod

from lab.profile.binary.code import (GROWS, SHRINKS, Code, Flow, Instruction,
                                     frame_change, signed)

T9, RA = 25, 31
# In an ELF header's flags.
HAS_MICROMIPS = 0x02000000
RELEASE_6, OCTEONS = (0x9, 0xa), (0x8b, 0x8d, 0x8e)


def _through(register: int) -> Flow:
    return Flow.END if register in (T9, RA) else Flow.SWITCH


class Mips(Code):
    mode_bit = 1
    clone_numbers = (4120, 5055, 6055, 4435, 5435, 6435)
    exit_numbers = (4001, 5058, 6058)

    @abstractmethod
    def _alone(self, address: int) -> tuple[Instruction, bool]:
        """An instruction, and whether it has a delay slot."""

    def decode(self, address: int) -> Instruction:
        first, has_slot = self._alone(address)
        if not has_slot:
            return first
        slot, _ = self._alone(address + first.size)
        size = first.size + slot.size
        # A call to the next instruction only reads the pc.
        reads_pc = first.flow is Flow.CALL and first.target == address + size
        return Instruction(size, Flow.NEXT if reads_pc else first.flow,
                           first.target, slot.frame, number=slot.number)


class Mips32(Mips):
    call_sizes = (8, 4)

    def reader_at(self, address: int, is_return: bool) -> type[Code]:
        if not address & 1:
            return Mips32
        return MicroMips if self.elf.flags & HAS_MICROMIPS else Mips16

    def _alone(self, address: int) -> tuple[Instruction, bool]:
        word = self.word(address)
        op, rs, rt = word >> 26, word >> 21 & 31, word >> 16 & 31
        near = address + 4 + 4 * signed(word, 16)
        if word in (0, 0x00200825):             # nop; or at, at, zero
            return Instruction(4, Flow.PADDING), False
        if op == 0 and word & 0x3e == 8:        # jr, jalr
            links = word >> 11 & 31
            return Instruction(4, Flow.CALL if links else _through(rs)), True
        if op in (2, 3, 29):                    # j, jal, jalx
            far = address & ~0xfffffff | word << 2 & 0xfffffff
            return Instruction(4, Flow.JUMP if op == 2 else Flow.CALL,
                               0 if op == 29 else far), True
        if op == 1 and rt == 17:                # bal
            return Instruction(4, Flow.CALL, near), True
        if op == 4 and rs == rt:                # b
            return Instruction(4, Flow.JUMP, near), True
        if self.elf.flags >> 28 in RELEASE_6 and (
                compact := self._compact(address, word)):
            return compact, False
        if op in (4, 5, 6, 7, 20, 21, 22, 23) or op == 1 and rt < 4 \
                or op == 17 and rs in (8, 9, 13) or op in (50, 54, 58, 62) \
                and self.elf.flags >> 16 & 0xff in OCTEONS:
            return Instruction(4, Flow.BRANCH, near), True
        if word >> 16 in (0x27bd, 0x67bd):      # addiu sp, sp
            return Instruction(4, frame=frame_change(signed(word, 16))), False
        if word >> 16 == 0x2402:                # li v0
            return Instruction(4, number=word & 0xffff), False
        # lui gp; addiu gp, gp; addu gp, gp, t9
        return Instruction(4, is_entry=word >> 16 == 0x3c1c and
                           self.word(address + 8) == 0x0399e021), False

    @staticmethod
    def _compact(address: int, word: int) -> Instruction | None:
        op, rs, rt = word >> 26, word >> 21 & 31, word >> 16 & 31
        if op in (50, 58):                      # bc, balc
            flow, bits = Flow.JUMP if op == 50 else Flow.CALL, 26
        elif op in (54, 62) and not rs:         # jic, jialc
            return Instruction(4, _through(rt) if op == 54 else Flow.CALL)
        elif op in (54, 62):                    # beqzc, bnezc
            flow, bits = Flow.BRANCH, 21
        elif op in (8, 24) or op in (6, 7, 22, 23) and rt:
            flow, bits = Flow.BRANCH, 16
        else:
            return None
        return Instruction(4, flow, address + 4 + 4 * signed(word, bits))


class Mips16(Mips):
    grain, function_alignment, call_sizes = 2, 4, (2, 4, 6)

    def _alone(self, address: int) -> tuple[Instruction, bool]:
        half, size, wide = self.half(address), 2, None
        if half >> 11 == 3:                     # jal, jalx
            far = (address & ~0xfffffff | (half & 0x1f) << 23
                   | (half & 0x3e0) << 13 | self.half(address + 2) << 2)
            return Instruction(4, Flow.CALL, 0 if half & 0x400 else far), True
        if half >> 11 == 30:                    # extend
            upper = (half & 0x1f) << 11 | half & 0x7e0
            half, size = self.half(address + 2), 4
            wide = signed(upper | half & 0x1f, 16)
        op = half >> 11
        if op in (2, 4, 5) or half >> 9 == 0x30:    # b, beqz, bnez, bteqz
            steps = signed(half, 11 if op == 2 else 8) if wide is None \
                else wide
            return Instruction(size, Flow.JUMP if op == 2 else Flow.BRANCH,
                               address + size + 2 * steps), False
        if half & 0xf81f == 0xe800 and half & 0x60 != 0x60:     # jr, jalr
            flow = (Flow.CALL if half & 0x40 else
                    Flow.END if half & 0x20 else Flow.SWITCH)
            return Instruction(size, flow), not half & 0x80
        if half >> 8 == 0x64:                   # save, restore
            return Instruction(size, frame=GROWS if half & 0x80 else SHRINKS,
                               is_entry=half & 0xc0 == 0xc0), False
        if half >> 8 == 0x63:                   # addiu sp
            return Instruction(
                size, frame=frame_change(wide or signed(half, 8))), False
        if op == 22:                            # lw from the pc
            offset = 4 * (half & 0xff) if wide is None else wide
            return Instruction(size, literal=(address & ~3) + offset), False
        if half in (0, 0x6500) and size == 2:
            return Instruction(2, Flow.PADDING), False
        # li v0; addiu v1, pc; sll v0, 16; addu v0, v1
        return Instruction(size, is_entry=half >> 8 == 0x6a and size == 4 and
                           self.half(address + 6) >> 8 == 0x0b and
                           self.half(address + 10) == 0x3240), False


class MicroMips(Mips):
    grain, function_alignment, call_sizes = 2, 2, (4, 6, 8)

    def _alone(self, address: int) -> tuple[Instruction, bool]:
        half = self.half(address)
        if half >> 10 & 7 in (1, 2, 3):
            return self._short(address, half)
        word = half << 16 | self.half(address + 2)
        op, rt, rs = word >> 26, word >> 21 & 31, word >> 16 & 31
        near = address + 4 + 2 * signed(word, 16)
        if not word:
            return Instruction(4, Flow.PADDING), False
        if op == 0 and word & 0xafff == 0x0f3c:     # jalr, jalrs
            return Instruction(4, Flow.CALL if rt else _through(rs)), True
        if op in (29, 53, 60, 61):                  # jals, j, jalx, jal
            far = address & ~0x7ffffff | word << 1 & 0x7ffffff
            return Instruction(4, Flow.JUMP if op == 53 else Flow.CALL,
                               0 if op == 60 else far), True
        if op == 16 and rt in (3, 19):              # bal, bals
            return Instruction(4, Flow.CALL, near), True
        if op == 16 and rt in (5, 7):               # bnezc, beqzc
            return Instruction(
                4, Flow.BRANCH if rs else Flow.JUMP, near), False
        if op in (37, 45) or op == 16 and rt in (0, 2, 4, 6, 28, 29):
            always = op == 37 and rs == rt
            return Instruction(
                4, Flow.JUMP if always else Flow.BRANCH, near), True
        if half == 0x33bd:                          # addiu sp, sp
            return Instruction(4, frame=frame_change(signed(word, 16))), False
        if half == 0x3040:                          # li v0
            return Instruction(4, number=word & 0xffff), False
        # lui gp; addiu gp, gp; addu gp, gp, t9
        return Instruction(4, is_entry=half == 0x41bc and
                           self.half(address + 8) == 0x033c), False

    @staticmethod
    def _short(address: int, half: int) -> tuple[Instruction, bool]:
        op = half >> 10
        if op in (35, 43, 51):                      # beqz, bnez, b
            steps = signed(half, 10 if op == 51 else 7)
            return Instruction(2, Flow.JUMP if op == 51 else Flow.BRANCH,
                               address + 2 + 2 * steps), True
        if half & 0xffc0 == 0x4580:                 # jr, jrc
            return Instruction(2, _through(half & 31)), not half & 0x20
        if half & 0xffc0 == 0x45c0:                 # jalr, jalrs
            return Instruction(2, Flow.CALL), True
        if half & 0xffe0 == 0x4700:                 # jraddiusp
            return Instruction(2, Flow.END, frame=SHRINKS), False
        if op == 19 and half & 1:                   # addiusp
            return Instruction(
                2, frame=GROWS if half & 0x200 else SHRINKS), False
        return Instruction(
            2, Flow.PADDING if half == 0x0c00 else Flow.NEXT), False
