# SPDX-License-Identifier: GPL-2.0
"""What must be known of a perf.data before perf is given it."""

import struct
from pathlib import Path
from typing import BinaryIO

from lab.core.errors import LabError

ORDERS = {b'PERFILE2': '<', b'2ELIFREP': '>'}
PIPE_HEADER_SIZE = 16
RECORD_TRACING_DATA, RECORD_AUXTRACE = 66, 71


def is_one(start: bytes) -> bool:
    return bool(start) and any(magic.startswith(start[:8]) for magic in ORDERS)


def check(path: Path, name: Path) -> int:
    """Refuse one that is incomplete.  Returns the size of its attributes.

    perf itself blames the format, or reports on a part without saying so.
    """
    size = path.stat().st_size
    with path.open('rb') as file:
        try:
            order = ORDERS[file.read(8)]
            if _read(file, f'{order}Q', 8)[0] == PIPE_HEADER_SIZE:
                attributes = _read(file, f'{order}I', 28)[0]
                end = _end_of_stream(file, order, size)
            else:
                attributes = _read(file, f'{order}Q', 16)[0] - 16
                end = _end_of_file(file, order)
        except (KeyError, struct.error):
            attributes, end = 0, size + 1
    if not end:
        raise LabError(f'{name} is unfinished: perf record was killed, ran '
                       'out of room or is still running')
    if end > size:
        raise LabError(f'{name} is truncated: it ends after {size} bytes; '
                       'copy it again')
    return attributes


def _read(file: BinaryIO, fields: str, at: int) -> tuple[int, ...]:
    file.seek(at)
    return struct.unpack(fields, file.read(struct.calcsize(fields)))


def _end_of_file(file: BinaryIO, order: str) -> int:
    """After the data come a table of features, and those."""
    start, size, _, _, *features = _read(file, f'{order}8Q', 40)
    if not size:
        return 0
    count = sum(word.bit_count() for word in features)
    table = _read(file, f'{order}{2 * count}Q', start + size)
    return max([start + size, *(at + length for at, length
                                in zip(table[::2], table[1::2]))])


def _end_of_stream(file: BinaryIO, order: str, size: int) -> int:
    at = PIPE_HEADER_SIZE
    while at < size:
        kind, length = _read(file, f'{order}I2xH', at)
        if kind == RECORD_TRACING_DATA:
            length += _read(file, f'{order}I', at + 8)[0]
        elif kind == RECORD_AUXTRACE:
            length += _read(file, f'{order}Q', at + 8)[0]
        if not length:
            break       # perf will say what is wrong with it
        at += length
    return at
