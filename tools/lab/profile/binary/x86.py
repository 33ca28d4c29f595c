# SPDX-License-Identifier: GPL-2.0
"""x86-64 and i386.  Only a whole decoder finds their lengths: objdump's."""

import re

from lab.core import process
from lab.profile.binary.code import (CLONE_REACH, EXIT_REACH, GROWS, SHRINKS,
                                     Code, Flow, Instruction)
from lab.profile.binary.elf import EM_X86_64, Elf, Segment

BYTES_AT_ONCE = 1 << 16
LINE = re.compile(r'^ *([0-9a-f]+):\t'
                  r'(?:(?:bnd|notrack|repz|data16|addr32|cs) )*(.*)', re.M)
FLOWS = [(re.compile(pattern), flow) for pattern, flow in (
    (r'call', Flow.CALL),
    (r'ret|hlt|ud2|jmp +\*\S+\(%rip', Flow.END),
    (r'jmp +\*', Flow.SWITCH),
    (r'jmp', Flow.JUMP),
    (r'j|loop', Flow.BRANCH),
    (r'nop|int3|xchg +%ax,%ax|add +%al,\(%.ax\)'
     r'|lea +0x0\((%e.i)(,%eiz,1)?\),\1', Flow.PADDING),
    (r'', Flow.NEXT))]
# A call to an address, or through an operand of each length.
CALL = re.compile(
    rb'(\xe8.{4}|\xff([\x10-\x13\x16\x17\xd0-\xd7]|[\x14\x50-\x53\x55-\x57].'
    rb'|\x54..|[\x15\x90-\x93\x95-\x97].{4}|[\x14\x94].{5}))\Z', re.S)
# What i386 calls only to learn the pc: the next instruction, or a function.
READS_PC = re.compile(rb'[\x58-\x5f]|\x81\x04')
THUNK = re.compile(rb'\x8b.\x24\xc3', re.S)
# The numbers of clone and clone3, and a system call.
CLONE = re.compile(rb'(\xb0[\x38\x78]|\xb8([\x38\x78]\0|\xb3\x01)\0\0)'
                   rb'.*(\x0f\x05|\xcd\x80)', re.S)
# i386's C libraries may make the system call through the vDSO.
EXIT = re.compile(rb'(\xb0\x3c|\xb8\x3c\0\0\0)\x0f\x05'
                  rb'|(\x31\xc0\x40|\xb8\x01\0\0\0)(\xcd\x80|\x65\xff\x15)')


class X86(Code):
    grain = 1

    def __init__(self, elf: Elf, segment: Segment) -> None:
        super().__init__(elf, segment)
        self._decoded: dict[int, Instruction] = {}

    def decode(self, address: int) -> Instruction:
        if address not in self._decoded:
            self._disassemble(address)
        return self._decoded.get(address, Instruction(1, Flow.END))

    def follows_call(self, address: int) -> bool:
        return bool(CALL.search(self._before(address, 7)))

    def is_in_clone(self, address: int, exit_reach: int = EXIT_REACH) -> bool:
        return bool(EXIT.search(self.read(address, exit_reach))
                    and CLONE.search(self._before(address, CLONE_REACH)))

    def _before(self, address: int, size: int) -> bytes:
        size = min(size, address - self.segment.address)
        return self.read(address - size, size)

    def _disassemble(self, start: int) -> None:
        machine = 'i386:x86-64' if self.elf.machine == EM_X86_64 else 'i386'
        shift = self.segment.address - self.segment.offset
        lines = [(int(at, 16), text) for at, text in LINE.findall(
            process.output([
                'objdump', '-Dz', '--no-show-raw-insn', '-bbinary',
                f'-m{machine}', f'--adjust-vma={shift:#x}',
                f'--start-address={start:#x}',
                f'--stop-address={start + BYTES_AT_ONCE:#x}', self.elf.path]))]
        # The last few may be the pieces of one that was cut off.
        for (at, text), (after, _) in zip(lines, lines[1:]):
            if at < start + BYTES_AT_ONCE - 16:
                self._decoded[at] = self._instruction(text, at, after)

    def _instruction(self, text: str, at: int, after: int) -> Instruction:
        flow = next(flow for pattern, flow in FLOWS if pattern.match(text))
        direct = re.fullmatch(r'(?:j|call|loop)\S* +0x(\w+)', text)
        target = int(direct[1], 16) if direct else 0
        reads_pc = READS_PC if target == after else THUNK
        if flow is Flow.CALL and not self.elf.is_64bit \
                and reads_pc.match(self.read(target, 4)):
            return Instruction(after - at)
        # i386 pushes arguments too, so only a frame pointer's push tells.
        grows = r'push +%(ebp|r[b1]\w)|sub +\$\w+,%rsp'
        shrinks = r'pop|leave|add +\$\w+,%.sp'
        return Instruction(
            after - at, flow, target, GROWS if re.match(grows, text) else
            SHRINKS if re.match(shrinks, text) else 0)
