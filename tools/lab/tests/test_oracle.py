# SPDX-License-Identifier: GPL-2.0
"""The CFI checker, the live judge, and the marks of "make compare"."""

import os
import re
import struct
import tempfile
import unittest
from pathlib import Path
from subprocess import CompletedProcess

from lab.build import toolchain
from lab.core import process, target
from lab.core.settings import Settings
from lab.measure import comparison, oracle
from lab.series import linux

CROSS = 'mipsel-linux-gnu-'
BASE = 0x400000
# __start calls outer, which has a frame of 32 bytes and calls leaf.
PROGRAM = '''
    .set noreorder
    .cfi_sections .debug_frame
    .globl __start
__start:
    bal outer
    nop
    break
    .org 0x200
outer:
    .cfi_startproc
    addiu $sp, $sp, -32
    .cfi_def_cfa_offset FRAME
    sw $ra, 28($sp)
    .cfi_offset 31, -4
    bal leaf
    nop
    lw $ra, 28($sp)
    jr $ra
    addiu $sp, $sp, 32
    .cfi_endproc
leaf:
    .cfi_startproc
    jr $ra
    nop
    .cfi_endproc
'''
TEXT = BASE + 0x1000
IN_START, IN_OUTER, LEAF = TEXT + 8, TEXT + 0x210, TEXT + 0x21c
EM_SPARC = 2


class WithProgram(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)
        toolchain.prepare(target.load('mipsel'))
        self.program = self.assemble('program', 32)

    def assemble(self, name: str, claimed_frame: int) -> Path:
        path = self.directory / name
        process.output(
            [f'{CROSS}gcc', '-g', '-nostdlib', '-static', '-Wl,--build-id',
             f'-Wl,-Ttext={TEXT:#x}', f'-DFRAME={claimed_frame}', '-o', path,
             '-xassembler-with-cpp', '-'], stdin=PROGRAM)
        return path

    def tool(self, name: str, *arguments: str | Path) -> CompletedProcess[str]:
        base = linux.choose(Settings(dict(os.environ)))
        return process.attempt([oracle.host_tool(base, name), *arguments])

    def assert_refused(self, done: CompletedProcess[str], why: str) -> None:
        self.assertEqual(done.returncode, 2)
        self.assertIn(why, done.stderr)
        self.assertEqual(len(done.stderr.splitlines()), 1)


class Checker(WithProgram):
    def test_true_table(self) -> None:
        done = self.tool('cfi-check', self.program)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r'top frame +6 +100\.000%')
        self.assertRegex(done.stdout, r'return address +1 +100\.000%')

    def test_disagreement_is_listed_and_fails(self) -> None:
        done = self.tool('cfi-check', '-lwrong', self.assemble('liar', 40))
        self.assertEqual(done.returncode, 1)
        self.assertIn(f'wrong return address {IN_OUTER:x} outer+0x10',
                      done.stdout)

    def test_explanation(self) -> None:
        done = self.tool('cfi-check', f'-x{IN_OUTER:x}', self.program)
        self.assertRegex(done.stdout, re.compile(
            r'lw\s.*jr\s.*rule.*cfa=r29\+32 ra=\[cfa-4\].*CFI', re.S))
        self.assert_refused(self.tool('cfi-check', '-x12', self.program),
                            'no instruction starts at 0x12')

    def test_detached_debug_file(self) -> None:
        notes = process.output([f'{CROSS}readelf', '-n', self.program])
        name = notes.partition('Build ID: ')[2].split()[0]
        debug = (self.directory / 'usr/lib/debug/.build-id' / name[:2]
                 / f'{name[2:]}.debug')
        debug.parent.mkdir(parents=True)
        process.output([f'{CROSS}objcopy', '--only-keep-debug', self.program,
                        debug])
        process.output([f'{CROSS}strip', self.program])
        self.assert_refused(self.tool('cfi-check', self.program),
                            'no call frame information')
        done = self.tool('cfi-check', '-r', self.directory, self.program)
        self.assertRegex(done.stdout, r'top frame +6 +100\.000%')

    def test_bad_files(self) -> None:
        whole = self.program.read_bytes()
        for content, why in (
                (b'', 'not an ELF file'),
                (b'#!/bin/sh\n', 'not an ELF file'),
                (whole[:len(whole) // 2], 'truncated'),
                (whole[:18] + bytes([EM_SPARC]) + whole[19:], 'no decoder')):
            self.program.write_bytes(content)
            self.assert_refused(self.tool('cfi-check', self.program), why)
        self.assert_refused(self.tool('cfi-check', self.directory / 'none'),
                            'No such file')


class Judge(WithProgram):
    def recording(self, saved_ra: int, chain: list[int]) -> Path:
        """One sample in leaf, with the registers pc, sp and ra."""
        perf_reg = [0xffff] * 34
        perf_reg[33], perf_reg[29], perf_reg[31], perf_reg[32] = 0, 1, 2, 2
        entries = [2 ** 64 - 512, *chain]
        path = self.directory / 'recording'
        path.write_bytes(
            struct.pack('<8s37Q', b'UWNDLVE1', 0, 0b111, 29, *perf_reg)
            + struct.pack('<IHHII3Q16s', 1, 0, 56, 7, 7, BASE, 0x2000, 0,
                          b'/program')
            + struct.pack(f'<IHHQIIQ{len(entries)}Q', 9, 0, 0, LEAF, 7, 7,
                          len(entries), *entries)
            + struct.pack('<5QB28xI', 1, LEAF, 0x7f0000, IN_OUTER, 32, 1,
                          saved_ra))
        return path

    def verdict(self, saved_ra: int, chain: list[int]) -> list[int]:
        done = self.tool('live-judge', '-r', self.directory,
                         self.recording(saved_ra, chain))
        score = oracle.parse(done.stdout)
        return [score.exact, score.cut, score.wrong, score.no_truth]

    def test_classes(self) -> None:
        true = [LEAF, IN_OUTER, IN_START]
        self.assertEqual(self.verdict(IN_START, true), [1, 0, 0, 0])
        for cut in (true[:0], true[:2]):
            self.assertEqual(self.verdict(IN_START, cut), [0, 1, 0, 0])
        for wrong in ([LEAF, IN_START], [*true, IN_START], [IN_OUTER]):
            self.assertEqual(self.verdict(IN_START, wrong), [0, 0, 1, 0])
        self.assertEqual(self.verdict(0xdead, true), [0, 0, 0, 1])

    def test_bad_recordings(self) -> None:
        path = self.recording(IN_START, [])
        path.write_bytes(path.read_bytes()[:-1])
        self.assert_refused(self.tool('live-judge', path), 'truncated')
        self.assert_refused(self.tool('live-judge', self.program),
                            'not a recording')


class Marks(unittest.TestCase):
    def misses(self, counts: str) -> list[str]:
        score = oracle.parse(f'total {counts} bytes=100')
        return comparison.Comparison('', [], {'patched': {'xz': score}}) \
            .misses()

    def test_each_mark(self) -> None:
        self.assertEqual(self.misses('exact=995 cut=4 wrong=1 no-truth=20'),
                         [])
        for counts, why in (('exact=998 cut=0 wrong=2 no-truth=0', 'wrong'),
                            ('exact=900 cut=100 wrong=0 no-truth=0', 'exact'),
                            ('exact=1000 cut=0 wrong=0 no-truth=21', 'CFI')):
            found = self.misses(counts)
            self.assertEqual(len(found), 1)
            self.assertIn(why, found[0])
