# SPDX-License-Identifier: GPL-2.0
"""Finding the functions of a stripped file, against its own symbols."""

import re
import struct
from pathlib import Path
from types import SimpleNamespace

from lab.checks.report_check import sstripped
from lab.core import apt, cache, process
from lab.profile.binary import eh_frame, function_starts
from lab.profile.binary.csky import Csky
from lab.profile.binary.elf import Elf, Segment
from lab.profile.binary.program import Program

from .boards import ARM, MIPS, POWERPC, X86, ReportTest
from .function_score import score

# Any C will do that has leaves, switches and calls that do not return.
SOURCE = (cache.LAB / 'measure/bench/meter.c').read_text()
GO = 'package main\nfunc main() { println(1) }\n'


class Functions(ReportTest):
    def stripped(self, path):
        (self.top / 'stripped').write_bytes(sstripped(path))
        return Program(Elf(self.top / 'stripped'))

    def test_with_no_tables(self):
        for cross, *flags in (
                [MIPS, '-static'], [MIPS, '-mips16'], [MIPS, '-mmicromips'],
                [MIPS, '-mips16', '-fno-pie', '-no-pie'], [POWERPC], [X86],
                [ARM, '-mthumb'], [ARM, '-marm']):
            with self.subTest(cross + ' '.join(flags)):
                program = self.build(cross, ['-fno-inline', *flags], SOURCE)
                self.assertGreater(score(program.path), 0.95)

    def test_tables_that_need_no_section(self):
        for cross in (X86, POWERPC, MIPS):
            with self.subTest(cross):
                flags = ['-shared', '-fPIC', '-funwind-tables']
                path = self.build(cross, flags, SOURCE).path
                image = self.stripped(path).elf
                described = ''.join(
                    line.partition('pc=')[2] + ' ' for line in process.output(
                        ['readelf', '-wf', path]).splitlines()).split()
                self.assertEqual(
                    [(start, start + size)
                     for start, size, *_ in eh_frame.functions(image)],
                    [tuple(int(end, 16) for end in each.split('..'))
                     for each in described])
                self.assertIn('main', [each.name for each in image.symbols()])

    def test_start_code_of_glibc_s_loader(self):
        """It goes on after its first call, until it jumps to the program."""
        for cross, path in ((X86, '/lib64/ld-linux-x86-64.so.2'),
                            (MIPS, '/usr/mipsel-linux-gnu/lib/ld.so.1')):
            loader = self.stripped(Path(path))
            listing = process.output([
                f'{cross}objdump', '-d', f'--start-address={loader.entry}',
                f'--stop-address={loader.entry + 4096}', path])
            own, others = (
                [loader.is_start_code(int(at, 16), True) for at in re.findall(
                    r'(\w+):.*\t(?:call|jalr|bal)\s', part)]
                for part in re.split(r'jmp +\*|jr\t', listing, maxsplit=1))
            self.assertGreater(len(own), 1)
            self.assertEqual((set(own), set(others)), ({True}, {False}))

    def test_go(self):
        apt.install(['golang-go'])
        (self.top / 'a.go').write_text(GO)
        process.output(['/usr/bin/go', 'build', 'a.go'], cwd=self.top,
                       env={'GOCACHE': str(cache.root() / 'go')})
        addresses = {each.name: each.address
                     for each in Elf(self.top / 'a').symbols()}
        program = self.stripped(self.top / 'a')
        for symbol in ('main.main', 'runtime.goexit.abi0'):
            self.assertEqual(program.function_at(addresses[symbol] + 1).name,
                             symbol.removesuffix('.abi0'))

    def test_arm_calls_are_objdump_s(self):
        for flag, mode in (('-mthumb', 1), ('-marm', 0)):
            with self.subTest(flag):
                built = self.build(ARM, [flag, '-fno-inline'], SOURCE)
                program = self.stripped(built.path)
                lines = built._lines('main')
                returns = {after: bool(re.match(r'blx?(eq|ne)?\t', text))
                           for (_, text), (after, _) in zip(lines, lines[1:])
                           if not text.startswith('.')}
                self.assertGreater(sum(returns.values()), 5)
                self.assertEqual({at: program.follows_call(at + mode)
                                  for at in returns}, returns)

    def test_csky(self):
        """Debian has no compiler for it."""
        functions = [
            # push lr; lrw a0; bt; bsr the third; pop lr; a literal like push
            [0x14d0, 0x1003, 0x0803, 0xe000, 0x0009, 0x1490, 0x14d0, 0x14d0],
            # subi sp, 48; jsr a1, which does not return; padding
            [0x142c, 0x7bc5, 0x0000, 0x0000],
            # bt; rts; movi a0, 1; rts
            [0x0802, 0x783c, 0x3001, 0x783c],
            [0x3000, 0x783c]]
        data = b''.join(struct.pack(f'<{len(each)}H', *each)
                        for each in functions)
        code = Csky(SimpleNamespace(data=data, order='<'),
                    Segment(1, 0, 0x8000, len(data), 1))
        self.assertEqual(
            function_starts.find(code, 0x8000, 0x8000 + len(data), set()),
            [0x8000, 0x8010, 0x8018, 0x8020])
        self.assertEqual([at for at in range(0x8000, 0x8024)
                          if code.follows_call(at)], [0x800a, 0x8014])
