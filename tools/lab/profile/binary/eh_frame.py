# SPDX-License-Identifier: GPL-2.0
"""The extent of each function that .eh_frame describes."""

import struct
from typing import Iterator

from lab.profile.binary.elf import PT_GNU_EH_FRAME, Elf, Symbol

# By the low bits of a DW_EH_PE encoding.
FORMATS = {0: 'W', 2: 'H', 3: 'I', 4: 'Q', 10: 'h', 11: 'i', 12: 'q'}
PC_RELATIVE = 0x10


def functions(elf: Elf) -> Iterator[Symbol]:
    """They have no names."""
    encodings: dict[int, int] = {}
    at, end = _extent(elf)
    while at + 8 <= end:
        length, back_to_cie = elf.unpack('II', elf.offset_of(at))
        if not length:
            return
        if not back_to_cie:
            encodings[at] = _address_encoding(elf, at)
        elif (encoding := encodings.get(at + 4 - back_to_cie)) is None:
            return      # past a table that has no end mark
        else:
            start, after = _pointer(elf, at + 8, encoding)
            yield Symbol(start, _pointer(elf, after, encoding & 15)[0], '')
        at += 4 + length


def _extent(elf: Elf) -> tuple[int, int]:
    if section := elf.section('.eh_frame'):
        return section.address, section.address + section.size
    for header in elf.segments:
        if header.kind == PT_GNU_EH_FRAME and header.size:
            start, _ = _pointer(elf, header.address + 4,
                                elf.data[header.offset + 1])
            return start, min(each.address + each.size for each in elf.loads
                              if start <= each.address + each.size)
    return 0, 0


def _pointer(elf: Elf, at: int, encoding: int) -> tuple[int, int]:
    """Its value, and the address after it."""
    form = FORMATS[encoding & 15]
    value = elf.unpack(form, elf.offset_of(at))[0]
    size = elf.word_size if form == 'W' else struct.calcsize(form)
    if encoding & 0x70 == PC_RELATIVE:
        value = (value + at) % (1 << 8 * elf.word_size)
    return value, at + size


def _address_encoding(elf: Elf, cie: int) -> int:
    letters = elf.string(elf.offset_of(cie + 9))
    if 'R' not in letters:
        return 0
    at = cie + 10 + len(letters)
    # Two alignments, the return column and the length of what follows.
    for _ in range(4):
        while elf.data[elf.offset_of(at)] & 0x80:
            at += 1
        at += 1
    for letter in letters.partition('R')[0]:
        if letter == 'P':
            _, at = _pointer(elf, at + 1, elf.data[elf.offset_of(at)])
        elif letter == 'L':
            at += 1
    return elf.data[elf.offset_of(at)]
