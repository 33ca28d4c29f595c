# SPDX-License-Identifier: GPL-2.0
"""perf report's call graph, with our names.

perf takes no text, and cannot be told where a function without a symbol
begins.  So it is given a new recording, in which each function is one address,
and for each file an ELF file with nothing but their names.
"""

import os
import struct
from collections import defaultdict
from pathlib import Path
from typing import Iterator

from lab.core import cache, process
from lab.profile.script import KERNEL, UNKNOWN
from lab.profile.stacks import Function, Profile, Stack
from lab.profile.text import printable

OPTIONS = ('--stdio', '--children', '--sort=comm,dso,sym', '--no-demangle',
           '--percent-limit=0.5', '-g', 'graph,5,caller', '--no-inline',
           '--max-stack=65535')
# From linux/perf_event.h and perf's own event.h.
HEADER_SIZE = 104
MMAP, COMM, SAMPLE, EVENT_UPDATE = 1, 3, 9, 78
UPDATE_NAME = 2
MISC_KERNEL, MISC_USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER = (1 << 64) - 128, (1 << 64) - 512
SAMPLE_FIELDS = 0x163       # IP, TID, CALLCHAIN, ID and PERIOD
TYPE_SOFTWARE = 1

PID = 1
FUNCTION_SIZE, FILE_SIZE, KERNEL_START = 16, 1 << 32, 0xffffffff80000000


def render(profile: Profile) -> str:
    files: dict[str, set[Function]] = defaultdict(set)
    for stack in profile.samples:
        for function in _functions(stack):
            file = KERNEL if function.in_kernel else function.file
            files[file].add(function)
    addresses: dict[Function, int] = {}
    records = []
    with cache.scratch() as scratch:
        (scratch / 'kallsyms').touch()
        for number, (file, each) in enumerate(sorted(files.items()), 1):
            start = KERNEL_START if file == KERNEL else number * FILE_SIZE
            functions = sorted(each)
            addresses |= {function: start + FUNCTION_SIZE * at
                          for at, function in enumerate(functions, 1)}
            names = [printable(function.name) for function in functions]
            records.append(_kernel(scratch, names) if file == KERNEL else
                           _library(scratch, start, printable(file), names))
        events = _numbered({stack.event for stack in profile.samples})
        (scratch / 'data').write_bytes(_perf_data(len(events), b''.join(
            [*records, *_records(profile, events, addresses)])))
        text = process.output(
            ['perf', 'report', '-idata', '--symfs=.', '--kallsyms=kallsyms',
             *OPTIONS], cwd=scratch, env={'PERF_CONFIG': os.devnull})
    # Above is a count of lost samples, always 0 here, and below is a tip.
    return ''.join(f'{line.rstrip()}\n' for line in text[
        text.find('# Samples:'):].partition('#\n# (')[0].splitlines())


def _functions(stack: Stack) -> tuple[Function, ...]:
    return stack.functions + (() if stack.end.is_whole else (
        Function(stack.end.value, UNKNOWN, False),))


def _record(kind: int, misc: int, body: bytes,
            name: str | None = None) -> bytes:
    if name is not None:
        body += name.encode() + b'\0'
    body += bytes(-len(body) % 8)
    return struct.pack('<IHH', kind, misc, 8 + len(body)) + body


def _perf_data(events: int, records: bytes) -> bytes:
    """The header, each event's id, each one's attributes, and the records."""
    ids = struct.pack(f'<{events}Q', *range(1, events + 1))
    attributes = b''.join(
        struct.pack('<IIQQQ32xQQ', TYPE_SOFTWARE, 64, 0, 1, SAMPLE_FIELDS,
                    HEADER_SIZE + 8 * number, 8) for number in range(events))
    start = HEADER_SIZE + len(ids)
    return struct.pack(
        '<8s6Q48x', b'PERFILE2', HEADER_SIZE, 80, start, len(attributes),
        start + len(attributes), len(records)) + ids + attributes + records


def _records(profile: Profile, events: dict[str, int],
             addresses: dict[Function, int]) -> Iterator[bytes]:
    threads = _numbered({stack.command for stack in profile.samples})
    for event, number in events.items():
        yield _record(EVENT_UPDATE, 0, struct.pack('<QQ', UPDATE_NAME, number),
                      printable(event or UNKNOWN))
    for command, number in threads.items():
        yield _record(COMM, 0, struct.pack('<II', PID, number),
                      printable(command))
    for stack, count in profile.samples.items():
        functions = _functions(stack)
        kernel = [addresses[each] for each in functions if each.in_kernel]
        user = [addresses[each] for each in functions if not each.in_kernel]
        chain = [CONTEXT_KERNEL, *kernel, CONTEXT_USER, *user]
        period, rest = divmod(profile.periods[stack], count)
        for own_period, times in ((period + rest, 1), (period, count - 1)):
            yield times * _record(
                SAMPLE, MISC_KERNEL if kernel else MISC_USER, struct.pack(
                    f'<QIIQQQ{len(chain)}Q', addresses[functions[0]], PID,
                    threads[stack.command], events[stack.event], own_period,
                    len(chain), *chain))


def _numbered(names: set[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(names), 1)}


def _kernel(directory: Path, names: list[str]) -> bytes:
    (directory / 'kallsyms').write_text(''.join(
        f'{KERNEL_START + FUNCTION_SIZE * number:x} T {name}\n'
        for number, name in enumerate(['_text', *names, '_etext'])), 'utf-8')
    return _record(MMAP, MISC_KERNEL, struct.pack(
        '<iIQQQ', -1, 0, KERNEL_START, FUNCTION_SIZE * (len(names) + 1),
        KERNEL_START), f'{KERNEL}_text')


def _library(directory: Path, start: int, file: str,
             names: list[str]) -> bytes:
    path = f'{start:x}/{file}'
    cache.update(directory / path, _symbol_file(names))
    return _record(MMAP, MISC_USER, struct.pack(
        '<IIQQQ', PID, PID, start, FILE_SIZE, 0), f'/{path}')


def _symbol_file(names: list[str]) -> bytes:
    """An x86-64 library with only .text, which is empty, and its symbols."""
    strings, symbols = bytearray(b'\0.text\0.symtab\0.strtab\0'), [bytes(24)]
    for number, name in enumerate(names, 1):
        symbols.append(struct.pack('<IBxHQQ', len(strings), 0x12, 1,
                                   FUNCTION_SIZE * number, FUNCTION_SIZE))
        strings += name.encode() + b'\0'
    table, table_size = 64 + 56 + 4 * 64, 24 * len(symbols)
    section = struct.Struct('<IIQQQQIIQQ').pack
    return b''.join([
        struct.pack('<4s3B9xHHIQQQI6H', b'\x7fELF', 2, 1, 1, 3, 62, 1, 0, 64,
                    64 + 56, 0, 64, 56, 1, 64, 4, 3),
        struct.pack('<II6Q', 1, 5, 0, 0, 0, FILE_SIZE, FILE_SIZE, 1),
        bytes(64),
        section(1, 1, 6, 0, 0, 0, 0, 0, 1, 0),
        section(7, 2, 0, 0, table, table_size, 3, 1, 8, 24),
        section(15, 3, 0, 0, table + table_size, len(strings), 0, 0, 1, 0),
        *symbols, strings])
