# SPDX-License-Identifier: GPL-2.0
"""A program or library: the function at an address, and where stacks begin.

An address is as linked.  An odd one may be of MIPS16, microMIPS or Thumb code.
"""

import functools
import itertools
import re
from bisect import bisect_right
from typing import Iterable

from lab.profile.binary import arm, eh_frame, function_starts, go_table, mips
from lab.profile.binary.code import Code, Flow
from lab.profile.binary.csky import Csky
from lab.profile.binary.elf import (EM_386, EM_ARM, EM_CSKY, EM_MIPS, EM_PPC,
                                    EM_PPC64, EM_X86_64, Elf, Segment, Symbol)
from lab.profile.binary.powerpc import PowerPC
from lab.profile.binary.x86 import X86

READERS: dict[int, type[Code]] = {
    EM_386: X86, EM_X86_64: X86, EM_MIPS: mips.Mips32,
    EM_PPC: PowerPC, EM_PPC64: PowerPC, EM_CSKY: Csky, EM_ARM: arm.A32}
# What a compiler or a linker puts among the functions.
LABEL = re.compile(r'\$|\.L|L0\x01|__pool_|__pend_|_ftext$')
MAX_START_INSTRUCTIONS = 96


def by_preference(symbols: Iterable[Symbol]) -> list[Symbol]:
    """Of several at one address, the one to show comes last."""
    return sorted(symbols, key=lambda each: (
        each.address, bool(each.name), bool(each.size),
        len(each.name.lstrip('_')) - len(each.name), each.is_global,
        -len(each.name)))


class Program:
    def __init__(self, elf: Elf, debug: Elf | None = None) -> None:
        if elf.machine not in READERS or not elf.code or any(
                each.offset + each.size > len(elf.data) for each in elf.code):
            raise ValueError('no code that can be read')
        self.elf, self.entry = elf, elf.entry
        self._reader = READERS[elf.machine]
        symbols = [each._replace(address=elf.behind_descriptor(each.address))
                   for each in (*elf.symbols(),
                                *(debug.symbols() if debug else ()))
                   if not LABEL.match(each.name)]
        known = by_preference(
            each._replace(address=self.plain(each.address))
            for each in (*symbols, *go_table.functions(elf),
                         *eh_frame.functions(elf), Symbol(self.entry, 0, '')))
        self._names = {each.address: each.name for each in known}
        sizes = {each.address: each.size for each in known if each.size}
        self._sized = list(sizes)
        self._labels = [start for start in self._names if start not in sizes]
        # Of the functions up to each, the end and the start of the furthest.
        self._reach: list[tuple[int, int]] = list(itertools.accumulate(
            [(start + size, start) for start, size in sizes.items()], max))
        self._code = functools.cache(self._new_code)
        self._starts_between = functools.cache(self._find_starts)

    def plain(self, address: int) -> int:
        """Without its mode bit."""
        return address & ~self._reader.mode_bit

    def code(self, address: int, is_return: bool = False) -> Code | None:
        segment = self.elf.code_at(address)
        return segment and self._code(self._code(
            self._reader, segment).reader_at(address, is_return), segment)

    def follows_call(self, address: int) -> bool:
        code = self.code(self.before(address), True)
        return bool(code and code.follows_call(self.plain(address)))

    def before(self, address: int) -> int:
        """An address in the instruction before, in the same mode."""
        return address - 1 - self._reader.mode_bit

    def function_at(self, address: int) -> Symbol | None:
        """Its name may be empty, and its size is not given."""
        code, address = self.code(address), self.plain(address)
        if not code:
            return None
        number = bisect_right(self._sized, address)
        end, start = self._reach[number - 1] if number else (0, 0)
        if address >= end:
            segment = code.segment
            starts = self._starts_between(
                code, max(end, segment.address),
                min([segment.address + segment.size,
                     *self._sized[number:number + 1]]))
            start = starts[bisect_right(starts, address) - 1]
        return Symbol(start, 0, self._names.get(start, ''))

    def is_start_code(self, address: int, is_loader: bool) -> bool:
        """Whether the entry point gets there with no call still open.

        The last call of most start code never returns, and another function
        follows it.  A loader's goes on, and ends by jumping to the program.
        """
        at = self.plain(self.entry)
        code, reached, has_begun = self.code(self.entry, True), False, False
        if not code:
            return False
        for _ in range(MAX_START_INSTRUCTIONS):
            size, flow, target = code.decode(at)[:3]
            reached |= at <= self.plain(address) < at + size
            at += size
            if flow is Flow.CALL and target and not has_begun:
                at = target     # over some data, whose address it needs
            elif flow is Flow.CALL:
                if reached or not is_loader:
                    return reached
            elif flow is Flow.JUMP and not is_loader:
                # glibc's for powerpc leaves by a tail call.
                return reached or (self.function_at(address)
                                   == self.function_at(target))
            elif flow is Flow.JUMP:
                at = target
            elif flow in (Flow.SWITCH, Flow.END):
                return reached
            has_begun |= flow is not Flow.PADDING
        return False

    def _find_starts(self, code: Code, start: int, end: int) -> list[int]:
        return function_starts.find(code, start, end, {
            label for label in self._labels if start <= label < end})

    def _new_code(self, reader: type[Code], segment: Segment) -> Code:
        return reader(self.elf, segment)
