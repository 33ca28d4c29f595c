# SPDX-License-Identifier: GPL-2.0
"""The recorded programs in SYMFS: finding each, and whether it is the same."""

import itertools
import os
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Iterable, NamedTuple

from lab.profile import roots
from lab.profile.binary import elf
from lab.profile.binary.elf import Elf
from lab.profile.binary.program import Program
from lab.profile.script import Frame

NOT_A_FILE = re.compile(r'$|\[|//anon|/memfd:|/dev/|/SYSV|/anon_hugepage'
                        r'|/tmp/perf-\d+\.map$')
PAGE_SIZE = 4096
MAX_LINKS = 40
# Shares of return addresses that follow no call.  Even the right file has
# some, from signals and from frame pointers in code that keeps none.
USUAL_STRAY, MAX_STRAY = 0.02, 0.25


class Use(NamedTuple):
    """A frame in a file."""
    process: tuple[int, str]    # its pid and name; an exec changes the latter
    frame: Frame
    is_return: bool
    callee: Frame | None


class Unusable(Exception):
    """A line for the user."""


class Symfs:
    def __init__(self, root: Path | None, build_ids: dict[str, str],
                 uses: Iterable[Use]) -> None:
        self.root, self.notes = root, []
        self.programs: dict[str, Program] = {}
        self._addresses: dict[Use, int] = {}
        by_file = defaultdict(set)
        for use in uses:
            if not NOT_A_FILE.match(use.frame.file):
                by_file[use.frame.file].add(use)
        for file, each in sorted(by_file.items()):
            try:
                self._adopt(file, build_ids.get(file, ''), each)
            except Unusable as reason:
                self.notes.append(str(reason))

    def address_of(self, use: Use) -> int | None:
        """As linked, if its file is there and is the right one."""
        return self._addresses.get(use)

    def _adopt(self, file: str, build_id: str, uses: set[Use]) -> None:
        program = self._open(file)
        own_id = program.elf.build_id()
        # An older perf pads a short id with zeros.
        if build_id and not build_id.startswith(own_id):
            raise Unusable(f'Mismatched: {file} in SYMFS has another build id '
                           'than the recorded one, and is not used.')
        placed = _place(program, uses)
        if len(placed) < len(uses):
            self.notes.append(
                f'Not placed: {len(uses) - len(placed)} of {len(uses)} frames '
                f'in {file}. It is another build, or the text needs "perf '
                'script --show-mmap-events --show-task-events".')
        if not (build_id and own_id):
            self._check_calls(file, program, placed)
        self.programs[file] = program
        self._addresses |= {use: _exact(program, at) if use.is_return else at
                            for use, at in placed.items()
                            if program.elf.code_at(program.before(at)
                                                   if use.is_return else at)}

    def _check_calls(self, file: str, program: Program,
                     placed: dict[Use, int]) -> None:
        """With no build id, the return addresses tell if it is the same."""
        places: dict[object, int] = {
            (use.process, use.frame): at for use, at in placed.items()}
        returns = {at for use, at in placed.items() if use.is_return and (
            _is_return(program, at) or not _interrupts(
                program, places.get((use.process, use.callee))))}
        stray = sum(not _is_return(program, at) for at in returns)
        finding = (f'{file} in SYMFS has no call before {stray} of '
                   f'{len(returns)} return addresses')
        if stray > MAX_STRAY * len(returns):
            raise Unusable(f'Mismatched: {finding}, and is not used.')
        if stray > 1 + USUAL_STRAY * len(returns):
            self.notes.append(f'Perhaps mismatched: {finding}.')

    def _open(self, file: str) -> Program:
        name = file.removesuffix(' (deleted)')
        path = self._find(name)
        if not path:
            raise Unusable(f'Missing: {file} is not in SYMFS.' if self.root
                           else f'Missing: {file}; give SYMFS.')
        try:
            image = Elf(path)
            return Program(image, self._debug_file(name, image.build_id()))
        except (OSError, *elf.DAMAGE) as error:
            raise Unusable(f'Unreadable: {file} in SYMFS is not a whole ELF '
                           'file for one of our architectures.') from error

    def _debug_file(self, file: str, build_id: str) -> Elf | None:
        """Where Debian and Yocto put the symbols that they strip."""
        directory, name = os.path.split(file)
        for each in (f'/usr/lib/debug/.build-id/{build_id[:2]}/'
                     f'{build_id[2:]}.debug', f'{directory}/.debug/{name}',
                     f'/usr/lib/debug{file}.debug'):
            if build_id and (path := self._find(each)) and \
                    (debug := Elf(path)).build_id() == build_id:
                return debug
        return None

    def _find(self, file: str) -> Path | None:
        """An absolute link leads to SYMFS's root, not to this machine's."""
        if not self.root:
            return None
        path, rest, links = self.root, list(PurePosixPath(file).parts), 0
        while rest and links <= MAX_LINKS:
            part = rest.pop(0)
            if part.startswith('/'):
                path = self.root
            elif part == '..':
                path = path if path == self.root else path.parent
            elif (path / part).is_symlink():
                rest[:0], links = (path / part).readlink().parts, links + 1
            else:
                path /= part
        return path if not rest and path.is_file() else None


def _exact(program: Program, address: int) -> int:
    """With --call-graph dwarf, perf has taken 1 off each return address."""
    return address + (not program.follows_call(address)
                      and program.follows_call(address + 1))


def _is_return(program: Program, address: int) -> bool:
    return program.follows_call(_exact(program, address))


def _interrupts(program: Program, address: int | None) -> bool:
    """Whether the frame after this one made no call."""
    function = None if address is None else program.function_at(address)
    return bool(function and roots.INTERRUPTER.match(function.name))


def _are_offsets(program: Program, uses: set[Use]) -> bool:
    image, lowest = program.elf, min(use.frame.address for use in uses)
    first, last = image.loads[0], image.loads[-1]
    is_unmapped = any(use.frame.offset is None for use in uses)
    if image.kind != elf.ET_EXEC:
        return is_unmapped and lowest < last.offset + last.size
    if is_unmapped and lowest < first.address:
        return True
    # On Arm a program is linked so low that a number may well be either.
    returns = {use.frame.address for use in uses if use.is_return}
    return (sum(_is_return(program, image.code_address(at) or 0)
                for at in returns)
            > sum(_is_return(program, at) for at in returns))


def _place(program: Program, uses: set[Use]) -> dict[Use, int]:
    """perf 6.1 prints a frame's offset in its file, 7.3 its address.

    An offset that is not in the code is given as a negative number.
    """
    image = program.elf
    is_fixed = image.kind == elf.ET_EXEC
    last = image.loads[-1]
    are_offsets = _are_offsets(program, uses)
    placed, unplaced = {}, defaultdict(list)
    for use in uses:
        offset = use.frame.offset
        # A sample with no chain has its address, whatever the version.
        if are_offsets and (offset is None or use.callee
                            or use.frame.address < last.offset + last.size):
            offset = use.frame.address
        if offset is not None:
            placed[use] = image.code_address(offset) or -offset
        elif is_fixed:
            placed[use] = use.frame.address
        else:
            unplaced[use.process].append(use)
    for each in unplaced.values():
        if (shift := _find_shift(program, each)) is not None:
            placed |= {use: use.frame.address - shift for use in each}
    return placed


def _find_shift(program: Program, uses: list[Use]) -> int | None:
    """Where a process had the file, if just one page fits its calls."""
    addresses = [use.frame.address for use in uses]
    returns = {use.frame.address for use in uses if use.is_return}
    code, allowed = program.elf.code, len(returns) // 16

    def fits(shift: int) -> bool:
        strays = (at for at in returns if not _is_return(program, at - shift))
        return next(itertools.islice(strays, allowed, None), None) is None

    least = max(addresses) - code[-1].address - code[-1].size
    shifts = list(filter(fits, range(
        least + -least % PAGE_SIZE, min(addresses) - code[0].address + 1,
        PAGE_SIZE))) if returns else []
    return shifts[0] if len(shifts) == 1 else None
