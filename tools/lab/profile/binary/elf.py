# SPDX-License-Identifier: GPL-2.0
"""An ELF file of any machine, with or without its section headers."""

import struct
from pathlib import Path
from typing import Iterator, NamedTuple

MAGIC = b'\x7fELF'
EM_386, EM_MIPS, EM_PPC, EM_PPC64, EM_X86_64, EM_CSKY = 3, 8, 20, 21, 62, 252
EM_ARM = 40
ET_EXEC = 2
PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_EH_FRAME = 1, 2, 4, 0x6474e550
PF_X = 1
SHT_SYMTAB, SHT_DYNSYM = 2, 11
STT_NOTYPE, STT_FUNC, STT_GNU_IFUNC = 0, 2, 10
STB_GLOBAL = 1
SHN_LORESERVE = 0xff00
DT_HASH, DT_STRTAB, DT_SYMTAB, DT_GNU_HASH = 4, 5, 6, 0x6ffffef5
DT_MIPS_SYMTABNO = 0x70000011
NT_GNU_BUILD_ID = 3
# What reading a damaged file raises.
DAMAGE = (struct.error, ValueError, LookupError)


class Segment(NamedTuple):
    kind: int
    offset: int
    address: int
    size: int
    flags: int


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


class Symbol(NamedTuple):
    address: int
    size: int
    name: str
    is_global: bool = True


class Elf:
    def __init__(self, path: Path) -> None:
        self.path, self.data = path, path.read_bytes()
        if not self.data.startswith(MAGIC):
            raise ValueError('not an ELF file')
        self.is_64bit = self.data[4] == 2
        self.word_size = 8 if self.is_64bit else 4
        self.order = '>' if self.data[5] == 2 else '<'
        (self.kind, self.machine, _, self._entry, segments, sections,
         self.flags, _, segment_size, segment_count, section_size,
         section_count, self._names) = self.unpack('HHIWWWI6H', 16)
        self.segments = [self._segment(segments + n * segment_size)
                         for n in range(segment_count)]
        self.sections = [
            Section(*self.unpack('IIWWWWI', sections + n * section_size))
            for n in range(section_count)]
        self.loads = [each for each in self.segments if each.kind == PT_LOAD]
        self.code = [each for each in self.loads if each.flags & PF_X]

    def unpack(self, fields: str, offset: int) -> tuple[int, ...]:
        """As struct does, with W for a word of the file's size."""
        return struct.unpack_from(
            self.order + fields.replace('W', 'Q' if self.is_64bit else 'I'),
            self.data, offset)

    def string(self, offset: int) -> str:
        return self.data[offset:self.data.index(0, offset)].decode(
            errors='surrogateescape')

    def offset_of(self, address: int) -> int:
        for each in self.loads:
            if 0 <= address - each.address < each.size:
                return address - each.address + each.offset
        raise ValueError(f'nothing is loaded at {address:#x}')

    def code_at(self, address: int) -> Segment | None:
        return next((each for each in self.code
                     if 0 <= address - each.address < each.size), None)

    def code_address(self, offset: int) -> int | None:
        """A last call may return to the very end."""
        return next((offset - each.offset + each.address for each in self.code
                     if 0 <= offset - each.offset <= each.size), None)

    def section(self, name: str) -> Section | None:
        return next((each for each in self.sections if name == self.string(
            self.sections[self._names].offset + each.name)), None)

    @property
    def entry(self) -> int:
        return self.behind_descriptor(self._entry)

    def behind_descriptor(self, address: int) -> int:
        """In powerpc's ELFv1, a function's address is that of some data."""
        if self.machine != EM_PPC64 or self.flags & 3 == 2 \
                or self.code_at(address):
            return address
        return self.unpack('Q', self.offset_of(address))[0]

    def build_id(self) -> str:
        for notes in (each for each in self.segments if each.kind == PT_NOTE):
            at = notes.offset
            while at + 12 <= notes.offset + notes.size:
                name_size, size, kind = self.unpack('III', at)
                name, at = at + 12, at + 12 + (name_size + 3 & ~3)
                if kind == NT_GNU_BUILD_ID and self.string(name) == 'GNU':
                    return self.data[at:at + size].hex()
                at += size + 3 & ~3
        return ''

    def symbols(self) -> Iterator[Symbol]:
        """The functions and labels that it defines."""
        size = 24 if self.is_64bit else 16
        tables = [(each.offset, each.size // size,
                   self.sections[each.link].offset) for each in self.sections
                  if each.kind in (SHT_SYMTAB, SHT_DYNSYM)]
        for table, count, names in tables or self._dynamic_symbols():
            for at in range(table, table + count * size, size):
                if self.is_64bit:
                    name, info, index, value, length = self.unpack(
                        'IBxHQQ', at)
                else:
                    name, value, length, info, index = self.unpack(
                        'IIIBxH', at)
                if info & 15 in (STT_NOTYPE, STT_FUNC, STT_GNU_IFUNC) \
                        and 0 < index < SHN_LORESERVE and name:
                    if info & 15 != STT_NOTYPE or self.code_at(value):
                        yield Symbol(value, length, self.string(names + name),
                                     info >> 4 == STB_GLOBAL)

    def _segment(self, at: int) -> Segment:
        if self.is_64bit:
            kind, flags, offset, address, size = self.unpack('IIQQ8xQ', at)
        else:
            kind, offset, address, size, flags = self.unpack('III4xI4xI', at)
        return Segment(kind, offset, address, size, flags)

    def _dynamic_symbols(self) -> list[tuple[int, int, int]]:
        """The table as the loader finds it: where, how long, its names."""
        step = 2 * self.word_size
        tags = {tag: value for each in self.segments if each.kind == PT_DYNAMIC
                for at in range(each.offset, each.offset + each.size, step)
                for tag, value in [self.unpack('WW', at)]}
        if DT_SYMTAB not in tags:
            return []
        if DT_HASH in tags:
            count = self.unpack('II', self.offset_of(tags[DT_HASH]))[1]
        elif DT_GNU_HASH in tags:
            count = self._count_hashed(self.offset_of(tags[DT_GNU_HASH]))
        else:
            count = tags[DT_MIPS_SYMTABNO]
        return [(self.offset_of(tags[DT_SYMTAB]), count,
                 self.offset_of(tags[DT_STRTAB]))]

    def _count_hashed(self, table: int) -> int:
        """The last symbol ends the chain that starts last."""
        bucket_count, first, filter_words = self.unpack('III', table)
        buckets = table + 16 + filter_words * self.word_size
        chains = buckets + 4 * (bucket_count - first)
        last = max(self.unpack(f'{bucket_count}I', buckets))
        while last and not self.unpack('I', chains + 4 * last)[0] & 1:
            last += 1
        return last + 1
