# SPDX-License-Identifier: GPL-2.0
"""The kernel's functions, from a copy of /proc/kallsyms or from vmlinux."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import Iterable

from lab.core.errors import LabError
from lab.profile.binary import elf
from lab.profile.binary.elf import Elf, Symbol
from lab.profile.binary.program import LABEL, by_preference
from lab.profile.recording import Contents, Recording
from lab.profile.script import KERNEL, Frame
from lab.profile.text import decoded, unpacked

# What follows these has no name.
ENDS = ('_etext', '_einittext', '_end')
# These have the address of a function, and must not hide its name.
MARKER = re.compile(r'_s?text$|_sinittext$|__\w+_(start|begin|end)$')
MAX_FUNCTION_SIZE = 1 << 17


class KernelSymbols:
    """Empty if no file was given, or none that is of the recorded kernel."""

    def __init__(self, recording: Recording, contents: Contents) -> None:
        self.notes: list[str] = []
        self._mappings = contents.script.kernel_mappings
        symbols: list[Symbol] = []
        if recording.kallsyms:
            symbols = self._fitted(_kallsyms(recording.kallsyms),
                                   recording.kallsyms)
        if recording.vmlinux:
            symbols += self._of_vmlinux(recording.vmlinux,
                                        contents.build_ids.get(KERNEL, ''))
        ordered = sorted(by_preference(symbols), key=lambda each: (
            each.address, not MARKER.match(each.name)))
        self._names = {each.address: each.name for each in ordered
                       if not LABEL.match(each.name)}
        self._starts = list(self._names)

    def address_of(self, frame: Frame) -> int:
        """Older versions of perf give an offset into a module."""
        return next((frame.address + each.start for each in self._mappings
                     if each.file == frame.file and frame.address < each.size),
                    frame.address)

    def name_at(self, address: int) -> str:
        number = bisect_right(self._starts, address)
        if not number or address - self._starts[number - 1] \
                > MAX_FUNCTION_SIZE:
            return ''
        name = self._names[self._starts[number - 1]]
        return '' if name in ENDS else name

    def _of_vmlinux(self, path: Path, build_id: str) -> list[Symbol]:
        try:
            file = Elf(path)
            symbols = [each._replace(address=file.behind_descriptor(
                each.address)) for each in file.symbols()]
        except elf.DAMAGE as error:
            raise LabError(f'VMLINUX: {path} is not a whole ELF file; give '
                           'the one at the top of the build') from error
        if not symbols:
            raise LabError(f'VMLINUX: {path} is stripped of its symbols')
        if not build_id.startswith(file.build_id()) and build_id:
            self.notes.append(f'Mismatched: {path} has another build id than '
                              'the recorded kernel, and is not used.')
            return []
        return self._fitted(symbols, path)

    def _fitted(self, symbols: list[Symbol], path: Path) -> list[Symbol]:
        """Moved to where the kernel was, which may change at each boot."""
        addresses = {each.name: each.address for each in symbols}
        for start, size, anchor, file in self._mappings:
            name = file.removeprefix(KERNEL)
            if name == file or name not in addresses or not anchor:
                continue
            shift = anchor - addresses[name]
            # perf records the kernel as far as one of these, if it has them.
            ends = [addresses[each] + shift for each in ('_etext', '_edata')
                    if each in addresses]
            if ends and size < 1 << 30 and start + size not in ends:
                self.notes.append(f'Mismatched: {path} is of another kernel '
                                  'than the recorded one, and is not used.')
                return []
            return [each._replace(address=each.address + shift)
                    for each in symbols]
        return symbols


def _kallsyms(path: Path) -> list[Symbol]:
    symbols = list(_parse(decoded(unpacked(path))))
    if not symbols:
        raise LabError(f'KALLSYMS: {path} is not a copy of /proc/kallsyms')
    if not any(each.address for each in symbols):
        raise LabError(f'KALLSYMS: every address in {path} is 0; copy it as '
                       'root, with the sysctl kernel.kptr_restrict below 2')
    return symbols


def _parse(text: str) -> Iterable[Symbol]:
    for address, kind, name in re.findall(r'^([0-9a-f]+) (\w) (\S+)', text,
                                          re.M):
        if kind in 'tTwW' or name in ('_edata', '_text', '_stext', *ENDS):
            yield Symbol(int(address, 16), 0, name, kind == 'T')
