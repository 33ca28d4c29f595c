# SPDX-License-Identifier: GPL-2.0
"""Recordings made by hand, in the format of live/format.h."""

import struct
from typing import Mapping, Sequence

LINK, PC, NR_REGS = 32, 33, 34
MMAP, COMM, FORK, SAMPLE, CODE = 1, 3, 7, 9, 0x1001
IN_KERNEL, IN_USER, COMM_EXEC = 1, 2, 1 << 13
KERNEL_CONTEXT, USER_CONTEXT = 2 ** 64 - 128, 2 ** 64 - 512
BLOCK = 64
PID = 7


def header(sp: int) -> bytes:
    """Every register is recorded, under its DWARF number."""
    return struct.pack(f'<8s{3 + NR_REGS}Q', b'UWNDLVE1', 0,
                       2 ** NR_REGS - 1, sp, *range(NR_REGS))


def _record(kind: int, misc: int, body: bytes) -> bytes:
    return struct.pack('<IHH', kind, misc, 8 + len(body)) + body


def mmap(name: str, start: int, size: int, offset: int = 0,
         pid: int = PID) -> bytes:
    return _record(MMAP, 0, struct.pack('<II3Q256s', pid, pid, start, size,
                                        offset, name.encode()))


def fork(parent: int, child: int) -> bytes:
    return _record(FORK, 0, struct.pack('<4IQ', child, parent, child, parent,
                                        0))


def execve(pid: int = PID) -> bytes:
    return _record(COMM, COMM_EXEC, struct.pack('<II8s', pid, pid, b'new'))


def code(addr: int, text: bytes, pid: int = PID) -> bytes:
    return _record(CODE, 0, struct.pack('<QQ8s', pid, addr, text))


def sample(chain: Sequence[int], regs: Mapping[int, int], sp: int,
           stack: bytes, pid: int = PID, kernel_frames: int = 0) -> bytes:
    entries = [USER_CONTEXT, *chain]
    if kernel_frames:
        entries = [KERNEL_CONTEXT, *[1] * kernel_frames, *entries]
    record = struct.pack(
        f'<IHHQIIQ{len(entries)}Q{2 + NR_REGS}Q', SAMPLE,
        IN_KERNEL if kernel_frames else IN_USER, 0, regs[PC], pid, pid,
        len(entries), *entries, 1,
        *(regs.get(reg, 0) for reg in range(NR_REGS)), len(stack))
    at = 0
    while at < len(stack):
        end = at + BLOCK - (sp + at) % BLOCK
        record += b'\1' + stack[at:end]
        at = end
    return record
