# SPDX-License-Identifier: GPL-2.0
"""Text as users save it, and names as they are shown."""

import codecs
import gzip
import zlib
from pathlib import Path

from lab.core.errors import LabError

GZIP_MAGIC = b'\x1f\x8b'


def unpacked(path: Path) -> bytes:
    data = path.read_bytes()
    try:
        return gzip.decompress(data) if data.startswith(GZIP_MAGIC) else data
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise LabError(f'{path} is truncated or damaged: {error}') from error


def decoded(data: bytes) -> str:
    """PowerShell saves a command's output as UTF-16."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode('utf-16', 'replace')
    return data.decode('utf-8-sig', 'surrogateescape')


def printable(name: str) -> str:
    """What is not a visible character or a space is written as in C."""
    return ''.join(
        each if each.isprintable() else ''.join(
            f'\\x{byte:02x}' for byte in each.encode(errors='surrogateescape'))
        for each in name)
