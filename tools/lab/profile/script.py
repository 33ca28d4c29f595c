# SPDX-License-Identifier: GPL-2.0
"""Reading what "perf script" prints, whichever fields were asked for."""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from lab.profile import waits

ARGUMENTS = ('script', '--no-inline', '--max-stack=65535',
             '--show-task-events', '--show-mmap-events', '--show-lost-events',
             '-F', 'comm,pid,tid,period,event,ip,sym,symoff,dso')
UNKNOWN = '[unknown]'
KERNEL = '[kernel.kallsyms]'

# Colours, and whatever else a terminal is told.
ESCAPE = re.compile(r'\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\n]*\a|[=>])')
# A terminal turns the tab into spaces; the address is 16 columns wide.
FRAME = re.compile(r'( ?\t)? *([0-9a-f]+)(?(1)|(?<=.{18}))(?: (.*))?')
# Without -g, a sample's one frame is at the end of its line.
LONE_FRAME = re.compile(r'(.*?\d.*?) (?=[ 0-9a-f]{15}[0-9a-f] \S)(.*\)) *')
PLACE = re.compile(r'(?P<symbol>.*?)(?:\+0x(?P<into>[0-9a-f]+))?'
                   r'(?: ?(?<!\S)\((?P<file>[/\[].*?|inlined|[^ ()]+)'
                   r'(?:\+0x(?P<offset>[0-9a-f]+))?\))?')
# A name may end in a number.  So a lone number is a field only if it has the
# width that perf pads it to: at least 5 for a pid, and 10 for a period.
HEADER = re.compile(r'''
    (?P<command>.*?)
    (?:[ ]+(?P<pid>-?\d+)
       (?:/(?P<tid>-?\d+)|(?<=[ \d-]{6})(?:(?<![ \d]{11})|(?=[ ]+[\[\d]))))?
    (?:[ ]+\[-?\d+\])?                      # the CPU
    (?(pid)(?:[ ]+[KUHGg]+)?)               # the mode
    (?:[ ]+\d{4}-\d\d-\d\d[ ][\d:.]+)?      # the time of day
    (?P<time>[ ]+\d+\.\d+:)?
    (?:[ ]+(?P<period>\d+)(?(time)|(?<=[ \d]{11})))?
    (?:[ ]+(?P<record>PERF_RECORD_.*)
      |[ ]+(?P<event>\S+):[ ].*
      |(?(time).*|[ ]+))
''', re.X)
VDSO_COPY = re.compile(r'^/tmp/perf-vdso.*')
MMAP = re.compile(r'PERF_RECORD_MMAP2? (-?\d+)/-?\d+: \[(\w+)\((\w+)\) @ (\w+)'
                  r'.*?\]: (?:x|..x.) (.*?) *')
LOST = re.compile(r'PERF_RECORD_LOST lost (\d+)')
FORK = re.compile(r'PERF_RECORD_FORK\((\d+):\d+\):\((\d+):')


class Frame(NamedTuple):
    address: int        # in memory or in the file, by the version of perf
    symbol: str = ''
    into: int | None = None     # how far into the symbol
    file: str = ''              # empty if that field was left out
    offset: int | None = None   # in the file, if the address is in memory


class Sample(NamedTuple):
    command: str
    pid: int
    event: str
    period: int
    frames: tuple[Frame, ...]   # innermost first


class Mapping(NamedTuple):
    start: int
    size: int
    offset: int
    file: str


@dataclass
class Script:
    samples: list[Sample] = field(default_factory=list)
    # The file of the kernel's own is KERNEL, and the symbol at its offset.
    kernel_mappings: list[Mapping] = field(default_factory=list)
    is_cut_short: bool = False
    lost: int = 0
    sleeps: waits.Waits = field(default_factory=waits.Waits)

    @property
    def is_of_waits(self) -> bool:
        """Beside another event, a time asleep would be in another unit."""
        return self.sleeps.has_switches and all(
            sample.event == waits.EVENT for sample in self.samples)

    def weighed(self) -> list[Sample]:
        """Of waits, those that slept, with the nanoseconds as the period."""
        if not self.is_of_waits:
            return self.samples
        return [self.samples[number]._replace(period=slept)
                for number, slept in self.sleeps.nanoseconds.items()]


def parse(text: str) -> Script:
    """Lines that are neither a frame nor just above one are passed over."""
    *lines, last = ESCAPE.sub('', text).split('\n')
    reader = _Reader()
    for line in lines:
        reader.feed(line.rstrip('\r'))
    if last.strip() and not (last.rstrip().endswith(')') and _frame(last)):
        reader.script.is_cut_short = bool(reader.frames or _frame(last))
    else:
        reader.feed(last)
        reader.feed('')
    return reader.script


@functools.lru_cache(1 << 16)
def _frame(line: str) -> Frame | None:
    match = FRAME.fullmatch(line.rstrip())
    place = match and PLACE.fullmatch(match[3] or '')
    if not match or not place:
        return None
    into, offset = (int(place[name], 16) if place[name] else None
                    for name in ('into', 'offset'))
    symbol = '' if place['symbol'] == UNKNOWN else place['symbol']
    file = VDSO_COPY.sub('[vdso]', place['file'] or '')
    return Frame(int(match[2], 16), symbol, into, file, offset)


class _Reader:
    def __init__(self) -> None:
        self.script = Script()
        self.header = ''
        self.frames: list[Frame] = []
        self.mappings: dict[int, list[Mapping]] = defaultdict(list)

    def feed(self, line: str) -> None:
        if frame := _frame(line):
            # A function that was inlined has the address of its container.
            if self.frames and self.frames[-1].file == 'inlined' \
                    and self.frames[-1].address == frame.address:
                self.frames.pop()
            self.frames.append(frame)
        elif not line.strip() or line.startswith(' ABI:'):
            self._end_sample()
        elif self.frames and re.match(r'  \S', line):
            pass        # the frame's source line
        else:
            if self.frames:
                self._end_sample()
            self.header = line
            if 'PERF_RECORD_' in line:
                self._note_record(line)
            elif (lone := LONE_FRAME.fullmatch(line)) and (
                    frame := _frame(f'\t{lone[2]}')):
                self.header, self.frames = lone[1], [frame]
                self._end_sample()

    def _end_sample(self) -> None:
        fields = HEADER.fullmatch(f' {self.header} ')
        assert fields       # any line is at least a name
        has_empty_chain = (fields['pid'] or fields['time']) \
            and not fields['record'] and not self.header.startswith('#')
        if self.frames or has_empty_chain:
            pid = int(fields['pid'] or -1)
            self.script.sleeps.note_sample(fields['tid'] or fields['pid'],
                                           len(self.script.samples))
            self.script.samples.append(Sample(
                fields['command'].strip(), pid, fields['event'] or '',
                int(fields['period'] or 1),
                tuple(self._placed(frame, pid) for frame in self.frames)))
        self.header, self.frames = '', []

    def _note_record(self, line: str) -> None:
        record = line[line.index('PERF_RECORD_'):]
        if mmap := MMAP.fullmatch(record):
            mapping = Mapping(int(mmap[2], 16), int(mmap[3], 16),
                              int(mmap[4], 16), mmap[5])
            if mmap[1] == '-1':
                self.script.kernel_mappings.append(mapping)
            else:
                self.mappings[int(mmap[1])].append(mapping)
        elif fork := FORK.match(record):
            self.mappings[int(fork[1])] = self.mappings[int(fork[2])].copy()
        elif lost := LOST.match(record):
            self.script.lost += int(lost[1])
        elif (fields := HEADER.fullmatch(f' {line} ')) and fields['time']:
            self.script.sleeps.note_record(
                fields['tid'] or fields['pid'], Decimal(fields['time'][:-1]),
                record)

    def _placed(self, frame: Frame, pid: int) -> Frame:
        if frame.file == 'inlined':
            return frame._replace(file='')
        if frame.offset is None and frame.file != KERNEL:
            for start, size, offset, file in reversed(self.mappings[pid]):
                if file == frame.file and 0 <= frame.address - start < size:
                    return frame._replace(
                        offset=frame.address - start + offset)
        return frame
