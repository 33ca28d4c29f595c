# SPDX-License-Identifier: GPL-2.0
"""The table of functions that a Go program keeps even when it is stripped."""

import re
import struct
from typing import Iterator

from lab.profile.binary.elf import Elf, Symbol

BUILD_INFO = b'\xff Go buildinf:'
MAGICS = (0xfffffff0, 0xfffffff1)      # since Go 1.18, and since 1.20


def functions(elf: Elf) -> Iterator[Symbol]:
    if BUILD_INFO not in elf.data:
        return
    magics = b'|'.join(struct.pack(f'{elf.order}I', each) for each in MAGICS)
    header = re.search(b'(%s)\0\0[\x01\x02\x04]%c' % (magics, elf.word_size),
                       elf.data)
    if not header:
        return
    base = header.start()
    count, _, text, names, _, _, _, table = elf.unpack('8W', base + 8)
    # The loader fills it in for a PIE, and newer linkers leave it out.
    if not text:
        section = elf.section('.text')
        if not section:
            return
        text = section.address
    for number in range(count):
        start, record, end = elf.unpack('III', base + table + 8 * number)
        _, name = elf.unpack('II', base + table + record)
        yield Symbol(text + start, end - start,
                     elf.string(base + names + name))
