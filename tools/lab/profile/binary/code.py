# SPDX-License-Identifier: GPL-2.0
"""The little that a report needs to know of an instruction set."""

import struct
from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import NamedTuple

from lab.profile.binary.elf import Elf, Segment

GROWS, SHRINKS = 1, -1
# In bytes: from clone's system call to its child's call, and on to the exit.
CLONE_REACH, EXIT_REACH = 256, 20


class Flow(Enum):
    NEXT = auto()
    PADDING = auto()
    CALL = auto()
    BRANCH = auto()     # to the target, or on
    JUMP = auto()
    SWITCH = auto()     # through a register, and perhaps not out
    END = auto()        # a return, a trap, or a tail call through a register


class Instruction(NamedTuple):
    size: int           # with its delay slot
    flow: Flow = Flow.NEXT
    target: int = 0
    frame: int = 0      # GROWS or SHRINKS
    is_entry: bool = False      # nothing but a function begins like this
    literal: int = 0    # the address of a word that it loads from the code
    number: int = 0     # that it puts where a system call's number goes


def signed(value: int, bits: int) -> int:
    return (value & (1 << bits - 1) - 1) - (value & 1 << bits - 1)


def frame_change(added_to_sp: int) -> int:
    return (added_to_sp < 0) - (added_to_sp > 0)


class Code(ABC):
    """One executable segment, read as one instruction set."""
    mode_bit = 0                # of an address, for another instruction set
    grain = 4                   # the size of the smallest instruction
    function_alignment = 1
    call_sizes: tuple[int, ...] = (4,)
    clone_numbers: tuple[int, ...] = ()
    exit_numbers: tuple[int, ...] = ()

    def __init__(self, elf: Elf, segment: Segment) -> None:
        self.elf, self.segment = elf, segment
        self._word = struct.Struct(f'{elf.order}I').unpack
        self._half = struct.Struct(f'{elf.order}H').unpack

    @abstractmethod
    def decode(self, address: int) -> Instruction:
        """What is outside the segment reads as zeros."""

    def reader_at(self, address: int, is_return: bool) -> type['Code']:
        """For the instruction set there.  The address has its mode bit."""
        return type(self)

    def read(self, address: int, size: int) -> bytes:
        at = address - self.segment.address
        if not 0 <= at < self.segment.size:
            return bytes(size)
        at += self.segment.offset
        return self.elf.data[at:at + size].ljust(size, b'\0')

    def word(self, address: int) -> int:
        return int(self._word(self.read(address, 4))[0])

    def half(self, address: int) -> int:
        return int(self._half(self.read(address, 2))[0])

    def follows_call(self, address: int) -> bool:
        return not address % self.grain and any(
            self.decode(address - size)[:2] == (size, Flow.CALL)
            for size in self.call_sizes)

    def is_in_clone(self, address: int, exit_reach: int = EXIT_REACH) -> bool:
        """Whether it lies between a clone system call and the child's exit."""
        def selects(numbers: tuple[int, ...], start: int, end: int) -> bool:
            return any(self.decode(at).number in numbers
                       for at in range(start, end, self.grain))

        return (selects(self.exit_numbers, address, address + exit_reach) and
                selects(self.clone_numbers, address - CLONE_REACH, address))
