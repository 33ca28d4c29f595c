# SPDX-License-Identifier: GPL-2.0
"""Programs for a board, and the perf.data that it would record of them."""

import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from lab.core import apt, cache, process
from lab.profile import report
from lab.profile.binary.elf import ET_EXEC, Elf

PACKAGES = ['gcc', 'libc6-dev', 'gcc-mipsel-linux-gnu',
            'libc6-dev-mipsel-cross', 'gcc-powerpc64le-linux-gnu',
            'libc6-dev-ppc64el-cross', 'gcc-arm-linux-gnueabihf',
            'libc6-dev-armhf-cross', *report.PACKAGES]
MIPS, POWERPC, X86 = (f'{cpu}-linux-gnu-'
                      for cpu in ('mipsel', 'powerpc64le', 'x86_64'))
ARM = 'arm-linux-gnueabihf-'
# The last call of last() returns to whatever comes next.
PROGRAM = '''
#define STATIC static __attribute__((noipa))
volatile int n;
STATIC void leaf(void) { while (n < 1000) n++; }
STATIC __attribute__((noreturn)) void forever(void) { for (;;) leaf(); }
STATIC void last(void) { n++; forever(); }
STATIC void *worker(void *p) { leaf(); n++; return p; }
#ifdef BARE
void _start(void) { last(); worker(0); }
#else
#include <pthread.h>
int main(void) { pthread_t t; pthread_create(&t, 0, worker, 0); last(); }
#endif
'''
BARE = ['-DBARE', '-nostdlib', '-ffreestanding', '-Wl,-e_start']
NO_TABLES = ['-fno-asynchronous-unwind-tables', '-fno-unwind-tables']
LOAD_ADDRESS = 0x55550000
KERNEL_START = 0x80100000
KERNEL_FUNCTIONS = ['_text', 'handle_sys', 'panic_caller', 'sys_read', '$L12',
                    '_etext']
KALLSYMS = ''.join(f'{KERNEL_START + 0x100 * number:x} t {name}\n'
                   for number, name in enumerate(KERNEL_FUNCTIONS))
CALL = re.compile(r'(addr32 )?(call|jal[rxs]*c?|bal[sc]?|jialc|blx?|bctrl)\b')
SVG = '{http://www.w3.org/2000/svg}'


def in_kernel(name, into=8):
    return KERNEL_START + 0x100 * KERNEL_FUNCTIONS.index(name) + into


class Built:
    """An unstripped program, as binutils sees it."""

    def __init__(self, path, cross, flags, source=PROGRAM):
        self.path, self.cross = path, cross
        path.parent.mkdir(parents=True, exist_ok=True)
        process.output([f'{cross}gcc', '-xc', '-', '-Os', '-o', path,
                        '-fno-toplevel-reorder', '-fno-reorder-functions',
                        *flags], stdin=source)
        self.image = Elf(path)
        self.shift = 0 if self.image.kind == ET_EXEC else LOAD_ADDRESS
        self.mode = len({'-mips16', '-mmicromips', '-mthumb'} & {*flags})
        self.listing = process.output(
            [f'{cross}objdump', '-dz', '--no-show-raw-insn', path])
        if '-mmicromips' in flags:
            self.listing = re.sub(r'\n\w+ <\$L\w+>:\n', '', self.listing)

    def _lines(self, function):
        text = re.search(rf'^\w+ <\.?{function}>:\n(.*?)(\n\n|\Z)',
                         self.listing, re.M | re.S)[1]
        return [(int(at, 16), rest)
                for at, rest in re.findall(r'^ *(\w+):\t(.*)', text, re.M)]

    def start(self, function):
        return self._lines(function)[0][0]

    def pc(self, function):
        mode = self.mode * (self.cross != ARM)
        return self._lines(function)[1][0] + mode + self.shift

    def after_call(self, function, which=-1):
        """Where its last call, or another, returns to."""
        at, call = [line for line in self._lines(function)
                    if CALL.match(line[1])][which]
        line = re.search(f'^ *{at:x}:\t', self.listing, re.M).start()
        later = re.findall(r'^ *(\w+):\t', self.listing[line:line + 999], re.M)
        has_slot = self.cross == MIPS and not call.split()[0].endswith('c')
        return int(later[1 + has_slot], 16) + self.mode + self.shift

    def unnamed(self, function):
        return (f'{self.path.name}'
                f'+{self.image.offset_of(self.start(function)):#x}')

    def chain(self):
        return [self.pc('leaf'), self.after_call('forever'),
                self.after_call('last'), self.after_call('_start', 0)]


def perf_data(program, chains, command=b'prog', build_id=b'',
              attributes_size=64):
    """With the program at /bin/prog.  A chain is user or (kernel, user)."""
    order, code = program.image.order, program.image.code[0]

    def pack(fields, *values):
        return struct.pack(order + fields, *values)

    def record(kind, misc, body):
        body += bytes(-len(body) % 8)
        return pack('IHH', kind, misc, 8 + len(body)) + body

    records = [
        record(1, 1, pack('iIQQQ', -1, 0, KERNEL_START,
                          in_kernel('_etext', 0) - KERNEL_START, KERNEL_START)
               + b'[kernel.kallsyms]_text\0'),
        record(3, 0, pack('II', 77, 77) + command + b'\0'),
        record(1, 2, pack('IIQQQ', 77, 77, code.address + program.shift,
                          code.size + 4096, code.offset) + b'/bin/prog\0')]
    for time, chain in enumerate(chains):
        kernel, user = chain if isinstance(chain, tuple) else ([], chain)
        ips = [*([2 ** 64 - 128, *kernel] if kernel else []),
               2 ** 64 - 512, *user]
        ip = [*kernel, *user][0] if chain else program.pc('leaf')
        records.append(record(9, 1 if kernel else 2, pack(
            f'QIIQIIQQ{len(ips)}Q', ip, 77, 77,
            10 ** 9 + time, 0, 0, 1000, len(ips), *ips)))
    data = b''.join(records)
    # cpu-clock, with IP, TID, TIME, CALLCHAIN, CPU and PERIOD.
    attributes = pack('IIQQQ', 1, attributes_size, 0, 1000, 0x1a7).ljust(
        attributes_size + 16, b'\0')
    start = 104 + len(attributes)
    # The features are the build ids, and the host's name, by which perf
    # tells the width of the recording machine's words.
    ids = record(0, 2, pack('i24s64s', -1, build_id, b'/bin/prog')) \
        if build_id else b''
    host, after = pack('I64s', 64, b'board'), start + len(data) + 32
    return (pack('13Q', 0x32454c4946524550, 104, len(attributes), 104,
                 len(attributes), start, len(data), 0, 0, 0xc, 0, 0, 0)
            + attributes + data
            + pack('4Q', after, len(ids), after + len(ids), len(host))
            + ids + host)


class ReportTest(unittest.TestCase):
    def setUp(self):
        apt.install(PACKAGES)
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data, self.out = self.top / 'perf.data', self.top / 'out'
        self.symfs = self.top / "the 'board' $root"
        self.kallsyms = self.top / 'kallsyms'
        self.kallsyms.write_text(KALLSYMS)

    def build(self, cross=X86, flags=BARE, source=PROGRAM):
        """Also put it in SYMFS as it is."""
        program = Built(self.top / 'build/prog', cross, flags, source)
        self.ship(program.path.read_bytes())
        return program

    def ship(self, data):
        cache.update(self.symfs / 'bin/prog', data)

    def attempt(self, **variables):
        given = {'DATA': self.data, 'SYMFS': self.symfs, 'OUT': self.out,
                 'KALLSYMS': self.kallsyms, **variables}
        return subprocess.run(
            [sys.executable, '-m', 'lab', 'report'], capture_output=True,
            text=True, cwd=cache.LAB.parent, env={**os.environ, **{
                name: str(value) for name, value in given.items()}})

    def report(self, **variables):
        """Returns the summary."""
        done = self.attempt(**variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        return (self.out / 'summary.txt').read_text()

    def refuses(self, message, **variables):
        done = self.attempt(**variables)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, rf'\Aerror: .*{message}.*\n\Z')

    def boxes(self):
        """The flame graph's, from the bottom: the name and the element."""
        groups = ElementTree.parse(self.out / 'flamegraph.svg').iter(f'{SVG}g')
        return [(each.findtext(f'{SVG}title').rpartition(' (')[0], each)
                for each in sorted(groups, key=lambda each: (
                    -float(each.find(f'{SVG}rect').get('y')),
                    float(each.find(f'{SVG}rect').get('x'))))][1:]

    def names(self):
        return [name for name, _ in self.boxes()]
