# SPDX-License-Identifier: GPL-2.0
"""Giving each frame of a sample the name of its function."""

import functools
import re
from pathlib import PurePosixPath
from typing import Iterator, NamedTuple

from lab.core import process
from lab.profile import roots
from lab.profile.binary.elf import Symbol
from lab.profile.binary.program import LABEL, Program
from lab.profile.kernel_symbols import KernelSymbols
from lab.profile.recording import Contents, Recording
from lab.profile.script import KERNEL, UNKNOWN, Frame, Sample
from lab.profile.symfs import NOT_A_FILE, Symfs, Use

KERNEL_FILE = re.compile(
    r'\[(?!unknown|vdso|vsyscall|heap|stack|anon|uprobes|sigpage|vectors|JIT)'
    r'|.*\.ko(\.\w+)?$|(.*/)?vmlinux[^/]*$')
# Where only a kernel has code, whatever the machine.  MIPS32's begins lowest.
KERNEL_ADDRESSES = (range(0x80000000, 0xa0000000),
                    range(0xc0000000, 0xf0000000), range(1 << 63, 1 << 64))
TRAMPOLINE_FILES = ('[vdso', '[sigpage')
MAX_START_BYTES = 256
# For a function of which only the next one's name is known.
BEFORE = '[before '


class Call(NamedTuple):
    """A frame, and what could be learnt of it."""
    name: str                   # empty if even its function is not known
    file: str
    in_kernel: bool
    is_return: bool = False     # rather than an interrupted instruction
    program: Program | None = None
    address: int = 0            # in that, as linked
    function_start: int = 0

    @property
    def short_file(self) -> str:
        return PurePosixPath(self.file).name or UNKNOWN

    @property
    def label(self) -> str:
        return self.name or f'[{self.short_file.strip("[]")}]'


def kernel_depth(frames: tuple[Frame, ...]) -> int:
    """How many of them, from the first, are the kernel's."""
    def in_kernel(frame: Frame) -> bool:
        if frame.file in ('', UNKNOWN):
            return any(frame.address in each for each in KERNEL_ADDRESSES)
        return bool(KERNEL_FILE.match(frame.file))

    return next((number for number, frame in enumerate(frames)
                 if not in_kernel(frame)), len(frames))


class Namer:
    def __init__(self, recording: Recording, contents: Contents,
                 samples: set[Sample]) -> None:
        self._is_named_here = contents.is_named_here
        self._kernel = KernelSymbols(recording, contents)
        self._symfs = Symfs(recording.symfs, contents.build_ids, {
            use for sample in samples for use in _user_frames(sample)})
        self._user_call = functools.cache(self._name_user_frame)
        self._kernel_call = functools.cache(self._name_kernel_frame)
        self.notes = self._kernel.notes + self._symfs.notes

    def calls(self, sample: Sample) -> list[Call]:
        """Innermost first."""
        calls: list[Call] = []
        for frame in sample.frames[:kernel_depth(sample.frames)]:
            calls.append(self._kernel_call(frame, bool(
                calls and not roots.KERNEL_ENTRY.match(calls[-1].name))))
        return calls + [self._user_call(use) for use in _user_frames(sample)]

    def _name_kernel_frame(self, frame: Frame, is_return: bool) -> Call:
        address = self._kernel.address_of(frame)
        name = self._kernel.name_at(address)
        # Entry code makes up return addresses, which follow no call.
        if is_return and not roots.KERNEL_ENTRY.match(name):
            name = self._kernel.name_at(address - 1)
        return Call(name or _perfs_name(frame, is_return),
                    frame.file if frame.file not in ('', UNKNOWN) else KERNEL,
                    True, is_return)

    def _name_user_frame(self, use: Use) -> Call:
        frame, address = use.frame, self._symfs.address_of(use)
        if address is None:
            # This machine's perf may have read the very file that is wrong.
            is_doubtful = self._is_named_here and \
                not NOT_A_FILE.match(frame.file)
            name = '' if is_doubtful else _perfs_name(frame, use.is_return)
            return Call(name, frame.file, False, use.is_return)
        program = self._symfs.programs[frame.file]
        # A function's last call returns to the start of the next function.
        # A signal handler returns to the start of one that made no call.
        inside = program.before(address) if use.is_return and \
            program.follows_call(address) else address
        function = program.function_at(inside) or Symbol(inside, 0, '')
        return Call(_function_name(program, frame, address, function),
                    frame.file, False, use.is_return, program, address,
                    function.address)


def demangled(names: set[str]) -> dict[str, str]:
    """Those of C++ and Rust, without their parameters, as perf shows them."""
    mangled = [name for name in names if re.fullmatch(r'_[ZR][\w.$]+', name)]
    return dict(zip(mangled, process.output(
        ['c++filt', '--no-params', '--no-verbose'],
        stdin='\n'.join(mangled)).split('\n')))


def _user_frames(sample: Sample) -> Iterator[Use]:
    """As far as perf's own fields tell which were interrupted."""
    frames = sample.frames[kernel_depth(sample.frames):]
    for frame, callee in zip(frames, [None, *frames]):
        # These have the trampolines, and their functions are no last calls.
        is_return = callee and not (callee.file.startswith(TRAMPOLINE_FILES)
                                    or roots.INTERRUPTER.match(callee.symbol))
        yield Use((sample.pid, sample.command), frame, bool(is_return), callee)


def _perfs_name(frame: Frame, is_return: bool = False) -> str:
    """perf gives a label with no size all the code up to the next symbol."""
    name = _unversioned(frame.symbol)
    if LABEL.match(name) or (roots.PROGRAM_START.match(name)
                             and (frame.into or 0) > MAX_START_BYTES):
        return ''
    if is_return and frame.into == 0 and not (
            roots.KERNEL_ENTRY.match(name) or roots.INTERRUPTER.match(name)):
        return f'{BEFORE}{name}]'
    return name


def _unversioned(name: str) -> str:
    return re.sub(r'@@?[A-Z][\w.]*$', '', name)


def _function_name(program: Program, frame: Frame, address: int,
                   function: Symbol) -> str:
    if function.name:
        return _unversioned(function.name)
    starts_there = frame.into is None or \
        program.plain(address - frame.into) == function.address
    if _perfs_name(frame) and (starts_there or frame.symbol.endswith('@plt')):
        return _perfs_name(frame)
    segment = program.elf.code_at(function.address) or program.elf.code[-1]
    return (f'{PurePosixPath(frame.file).name}'
            f'+{function.address - segment.address + segment.offset:#x}')
