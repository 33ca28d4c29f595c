# SPDX-License-Identifier: GPL-2.0
"""Putting samply's unwinder to the judge, on the samples of a recording."""

import functools
import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Sequence

from lab.core import cache, process
from lab.core.errors import LabError
from lab.measure import oracle
from lab.profile.binary.elf import Elf
from lab.profile.call_graph import HEADER_SIZE, MMAP, SAMPLE
from lab.profile.perf_data import PIPE_HEADER_SIZE
from lab.profile.script import Mapping

DUMP_BYTES = 32000      # what "samply record" asks for
ATTRIBUTES = 64         # the type of their record in a pipe


@dataclass
class _Space:
    """A process for as long as its mappings stay the same."""
    pid: int
    mappings: list[Mapping] = field(default_factory=list)
    samples: list[int] = field(default_factory=list)    # their numbers


def judge(samply: Path, tool: Path, recording: Path, options: Sequence[str],
          shipped: Sequence[Path]) -> oracle.Score:
    with cache.scratch() as scratch:
        symfs, data = scratch / 'symfs', scratch / 'perf.data'
        oracle.lay_out(recording, shipped, symfs)
        process.output([tool, '-w', data, f'-d{DUMP_BYTES}', *options, '--',
                        recording])
        spaces = _convert(data, symfs)
        process.output([samply, 'import', '--save-only', '-o',
                        scratch / 'profile.json', data],
                       env={'HOME': str(scratch)})
        profile = json.loads((scratch / 'profile.json').read_text())
        (scratch / 'script').write_text(_as_script(profile, spaces))
        return oracle.judge(tool, recording,
                            [*options, '-s', scratch / 'script'])


def count(profile: Path) -> int:
    return sum(len(thread['samples']['stack'])
               for thread in json.loads(profile.read_text())['threads'])


def _records(stream: bytes) -> Iterator[tuple[int, bytearray]]:
    at = PIPE_HEADER_SIZE
    while at < len(stream):
        kind, size = struct.unpack_from('<I2xH', stream, at)
        yield kind, bytearray(stream[at:at + size])
        at += size


def _convert(data: Path, symfs: Path) -> list[_Space]:
    """samply reads no pipe, has no --symfs, and drops a repeated time.

    The judge repeats all of a process's mappings after each change.  So each
    such set goes to samply as a process of its own.
    """
    spaces: list[_Space] = []
    current: dict[int, int] = {}        # by pid: its place in those, from 1
    records: list[bytearray] = []
    attributes, previous, samples = b'', 0, 0
    for kind, record in _records(data.read_bytes()):
        if kind == ATTRIBUTES:
            attributes = bytes(record[8:]) + bytes(16)
        if kind not in (MMAP, SAMPLE):
            continue
        ids = 8 if kind == MMAP else 16
        pid, = struct.unpack_from('<I', record, ids)
        if pid not in current or kind == MMAP != previous:
            spaces.append(_Space(pid))
            current[pid] = len(spaces)
        space, previous = spaces[current[pid] - 1], kind
        struct.pack_into('<II', record, ids, current[pid], current[pid])
        if kind == MMAP:
            path = bytes(symfs) + record[40:].rstrip(b'\0')
            record[40:] = path.ljust(len(record) - 40, b'\0')
            start, size, offset = struct.unpack_from('<3Q', record, 16)
            space.mappings.append(
                Mapping(start, size, offset, process.decode(path)))
        else:
            samples += 1
            space.samples.append(samples)
            struct.pack_into('<Q', record, 24, samples * 10**6)
        records.append(record)
    body = b''.join(records)
    data.write_bytes(struct.pack(
        '<8s6Q48x', b'PERFILE2', HEADER_SIZE, len(attributes), HEADER_SIZE,
        len(attributes), HEADER_SIZE + len(attributes), len(body))
        + attributes + body)
    return spaces


def _as_script(profile: Any, spaces: list[_Space]) -> str:
    """As "perf script -F pid,ip" has it, with one off a return address."""
    chains: dict[int, str] = {}
    for thread in profile['threads']:
        space, stacks = spaces[int(thread['pid']) - 1], thread['stackTable']
        for number, stack in zip(space.samples, thread['samples']['stack']):
            chains[number] = f'{space.pid}\n'
            while stack is not None:
                address = _address(profile, thread, space,
                                   stacks['frame'][stack])
                chains[number] += f'{address:x}\n'
                stack = stacks['prefix'][stack]
    if len(chains) != sum(len(space.samples) for space in spaces):
        raise LabError('samply did not give a stack for each sample')
    return ''.join(f'{chains[number]}\n' for number in sorted(chains))


_elf = functools.lru_cache(16)(Elf)


def _address(profile: Any, thread: Any, space: _Space, frame: int) -> int:
    """A frame is relative to its file's first segment, or named by number."""
    function = thread['frameTable']['func'][frame]
    resource = thread['funcTable']['resource'][function]
    if resource < 0:
        return int(thread['stringArray'][
            thread['funcTable']['name'][function]], 16)
    path = profile['libs'][thread['resourceTable']['lib'][resource]]['path']
    elf = _elf(Path(path))
    relative: int = thread['frameTable']['address'][frame]
    mapping = next(each for each in space.mappings if each.file == path)
    segment = next(each for each in elf.code
                   if mapping.offset < each.offset + each.size)
    return (elf.loads[0].address + relative - segment.address + segment.offset
            - mapping.offset + mapping.start)
