# SPDX-License-Identifier: GPL-2.0
"""A recording's stacks: named, and judged by where each really ends."""

import functools
import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import Iterator, NamedTuple

from lab.profile import naming, roots
from lab.profile.binary.elf import EM_PPC, EM_PPC64
from lab.profile.naming import Call
from lab.profile.recording import Contents, Recording
from lab.profile.script import UNKNOWN, Sample, Script
from lab.profile.symfs import NOT_A_FILE

# From anywhere in clone() that its child may be, to the child's exit.
CLONE_CHILD_BYTES = 96
LIBRARY = re.compile(r'\.so[.\d]*$')


class End(Enum):
    PROGRAM = 'at the start of a program'
    LOADER = 'at the start of the dynamic loader'
    THREAD = 'at the start of a thread or a goroutine'
    KERNEL_TASK = 'at the start of a kernel thread or the idle task'
    NO_USER_STACK = 'in an exec or an exit, with no user stack'
    CUT = '[cut]'
    NOT_JUDGED = '[not judged]'

    @property
    def is_whole(self) -> bool:
        return self not in (End.CUT, End.NOT_JUDGED)


class Function(NamedTuple):
    name: str
    file: str
    in_kernel: bool

    @property
    def marked_name(self) -> str:
        return self.name + '_[k]' * self.in_kernel


class Stack(NamedTuple):
    event: str
    command: str
    functions: tuple[Function, ...]     # innermost first
    end: End
    last: str           # where it ends, or where its kernel part is cut
    has_whole_user_part: bool


@dataclass(frozen=True)
class Profile:
    samples: Counter[Stack]
    periods: Counter[Stack]
    notes: list[str]
    is_of_waits: bool = False           # periods are nanoseconds asleep


def build(recording: Recording, contents: Contents) -> Profile:
    counts: Counter[Sample] = Counter()
    periods: Counter[Sample] = Counter()
    for sample in contents.script.weighed():
        counts[sample._replace(period=0)] += 1
        periods[sample._replace(period=0)] += sample.period
    namer = naming.Namer(recording, contents, set(counts))
    chains = {sample: namer.calls(sample) for sample in counts}
    calls = {call for chain in chains.values() for call in chain}
    readable = naming.demangled({call.name for call in calls})
    functions = {call: Function(readable.get(call.name, call.label),
                                call.short_file, call.in_kernel)
                 for call in calls}
    judge = _Judge(
        any(call.in_kernel and call.name for call in calls),
        {(call.file, call.name) for chain in chains.values()
         for call in chain[:-1]})
    profile = Profile(Counter(), Counter(), list(namer.notes),
                      contents.script.is_of_waits)
    for sample, chain in chains.items():
        end, last = judge.end_of(chain)
        user_part = [call for call in chain if not call.in_kernel]
        stack = Stack(sample.event, sample.command or UNKNOWN,
                      tuple(functions[call] for call in chain), end,
                      functions[last].marked_name if last else '[no frames]',
                      judge.end_of(user_part)[0].is_whole)
        profile.samples[stack] += counts[sample]
        profile.periods[stack] += periods[sample]
    if not judge.has_kernel_names and any(call.in_kernel for call in calls):
        profile.notes.append('Missing: the kernel\'s names, so its part of a '
                             'stack is not judged; give KALLSYMS or VMLINUX.')
    profile.notes.extend(_notes_on(contents.script))
    return profile


def _notes_on(script: Script) -> Iterator[str]:
    if script.is_cut_short:
        yield 'The text stops within a sample, which is left out.'
    if script.lost:
        yield f'perf lost {script.lost} records; give it a larger -m.'
    if script.is_of_waits and script.sleeps.unfinished:
        yield (f'{script.sleeps.unfinished} threads did not run again; their '
               'last waits are left out.')
    if all(len(sample.frames) <= 1 for sample in script.samples):
        yield 'No sample has a caller; was it recorded with -g?'


def _returns_from_fork(names: list[str]) -> bool:
    """i386 makes up one more frame of entry code below that."""
    return any(map(roots.FORK_RETURN.match, names[-2:])) and bool(
        roots.KERNEL_ENTRY.match(names[-1]))


class _Judge:
    """The kernel does not mark a chain as cut, so its last frame must tell."""

    def __init__(self, has_kernel_names: bool,
                 called: set[tuple[str, str]]) -> None:
        self.has_kernel_names, self._called = has_kernel_names, called
        self._user_end = functools.cache(self._judge_user_frame)

    def end_of(self, chain: list[Call]) -> tuple[End, Call | None]:
        kernel = [call for call in chain if call.in_kernel]
        if not chain:
            return End.CUT, None
        if len(kernel) == len(chain):
            return self._kernel_end([call.name for call in kernel]), chain[-1]
        if kernel and self.has_kernel_names and not (
                roots.KERNEL_ENTRY.match(kernel[-1].name)):
            return End.CUT, kernel[-1]
        is_new = _returns_from_fork([call.name for call in kernel])
        return self._user_end(chain[-1], is_new), chain[-1]

    def _kernel_end(self, names: list[str]) -> End:
        if not self.has_kernel_names:
            return End.NOT_JUDGED
        if roots.KERNEL_TASK.match(names[-1]) or (
                _returns_from_fork(names)
                and any(map(roots.KERNEL_THREAD_BODY.match, names))):
            return End.KERNEL_TASK
        if roots.KERNEL_ENTRY.match(names[-1]) and any(
                map(roots.NO_USER_STACK.match, names)):
            return End.NO_USER_STACK
        return End.CUT

    def _judge_user_frame(self, call: Call, is_new: bool) -> End:
        name, program = call.name, call.program
        in_loader = bool(roots.LOADER.match(call.file))
        if roots.GO_START.match(name) and call.is_return:
            return End.THREAD
        if in_loader or roots.MUSL.match(call.file):
            if self._starts_program(call, in_loader):
                return End.LOADER
        # An older linker gives a library its first function as an entry point.
        elif not LIBRARY.search(call.file) and \
                self._starts_program(call, False):
            return End.PROGRAM
        # The parent runs clone() too, but makes no call from it.
        is_child = call.is_return or is_new
        if is_child and (roots.THREAD_START.match(name) or name == 'clone'
                         and roots.HAS_PLAIN_CLONE.match(call.file)):
            return End.THREAD
        if program and is_child and (
                code := program.code(call.address, call.is_return)):
            at = program.plain(call.address)
            if (code.is_in_clone(at) if call.is_return
                    else code.is_in_clone(at, CLONE_CHILD_BYTES)):
                return End.THREAD
        if name == '__libc_start_main' and self._is_tail_called(call):
            return End.PROGRAM
        # Without its file, a frame with no name may be start code or not.
        has_name = name and not name.startswith(naming.BEFORE)
        is_known = program or has_name or (call.file
                                           and NOT_A_FILE.match(call.file))
        return End.CUT if is_known else End.NOT_JUDGED

    @staticmethod
    def _starts_program(call: Call, in_loader: bool) -> bool:
        if not call.program:
            return bool(roots.PROGRAM_START.match(call.name))
        return call.program.is_start_code(
            call.program.before(call.address) if call.is_return
            else call.address, in_loader)

    def _is_tail_called(self, call: Call) -> bool:
        """On powerpc, glibc's _start leaves no frame."""
        if call.program:
            return call.program.elf.machine in (EM_PPC, EM_PPC64)
        return (call.file, call.name) not in self._called
