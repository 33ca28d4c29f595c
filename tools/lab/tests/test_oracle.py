# SPDX-License-Identifier: GPL-2.0
"""The CFI checker and the live judge."""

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
from lab.measure import oracle
from lab.series import linux
from lab.tests import recordings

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
STACK = 0x7f0000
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
    TRUE = [LEAF, IN_OUTER, IN_START]
    MAPPED = recordings.mmap('/program', BASE, 0x2000)

    def sample(self, chain: list[int], saved: tuple[int, ...] = (IN_START,),
               **more: int) -> bytes:
        """In leaf, under a frame of outer for each saved return address."""
        regs = {recordings.PC: LEAF, 29: STACK, recordings.LINK: IN_OUTER}
        stack = b''.join(struct.pack('<28xI', ra) for ra in saved)
        return recordings.sample(chain, regs, STACK, stack, **more)

    def recording(self, *records: bytes) -> Path:
        path = self.directory / 'recording'
        path.write_bytes(b''.join([recordings.header(29), self.MAPPED,
                                   *records]))
        return path

    def verdict(self, *records: bytes, options: str = '-l') -> str:
        """The class of each sample that is not exact."""
        done = self.tool('live-judge', '-l', options, '-r', self.directory,
                         self.recording(*records))
        self.assertEqual(done.returncode, 0, done.stderr)
        return ' '.join(line.split()[0]
                        for line in done.stdout.splitlines()[:-2]) or 'exact'

    def test_classes(self) -> None:
        true = self.TRUE
        self.assertEqual(self.verdict(self.sample(true)), 'exact')
        for cut in (true[:0], true[:2]):
            self.assertEqual(self.verdict(self.sample(cut)), 'cut')
        for wrong in ([LEAF, IN_START], [*true, IN_START], [IN_OUTER]):
            self.assertEqual(self.verdict(self.sample(wrong)), 'wrong')
        self.assertEqual(self.verdict(self.sample(true, (0xdead,))),
                         'no-truth')

    def test_frame_limit(self) -> None:
        """The dump ends before the root, but after perf's last frame."""
        deep = (IN_OUTER,) * 200
        for chain, kernel_frames, want in (
                ([LEAF, *deep[:126]], 0, 'exact'),
                ([LEAF, *deep[:125]], 0, 'cut'),
                ([LEAF, *deep[:125], IN_START], 0, 'wrong'),
                ([LEAF, *deep[:116]], 10, 'exact'),
                ([LEAF, *deep[:115]], 10, 'cut')):
            self.assertEqual(self.verdict(self.sample(
                chain, deep, kernel_frames=kernel_frames)), want)
        self.assertEqual(self.verdict(self.sample(self.TRUE[:2]),
                                      options='-m2'), 'exact')
        self.assertEqual(self.verdict(self.sample([LEAF, *deep[:126]],
                                                  deep[:100])), 'no-truth')

    def test_fork_and_exec(self) -> None:
        child = self.sample(self.TRUE, pid=8)
        forked = recordings.fork(recordings.PID, 8)
        self.assertEqual(self.verdict(child), 'no-truth')
        self.assertEqual(self.verdict(forked, child), 'exact')
        self.assertEqual(self.verdict(forked, recordings.execve(), child),
                         'exact')
        self.assertEqual(self.verdict(forked, recordings.execve(8), child),
                         'no-truth')
        self.assertEqual(self.verdict(forked, recordings.fork(9, 8), child),
                         'no-truth')

    def test_no_caller_during_exec(self) -> None:
        for chain, want in (([LEAF], 'exact'), (self.TRUE, 'wrong')):
            self.assertEqual(self.verdict(recordings.execve(), self.sample(
                chain, (), kernel_frames=3)), want)

    def test_mapping_is_covered_in_part(self) -> None:
        for start, want in ((TEXT + 0x100, 'exact'), (LEAF, 'no-truth')):
            self.assertEqual(self.verdict(recordings.mmap('/other', start, 8),
                                          self.sample(self.TRUE)), want)

    def test_pipe(self) -> None:
        path = self.recording(self.sample(self.TRUE), self.sample([LEAF]))
        tool = oracle.host_tool(linux.choose(Settings(dict(os.environ))),
                                'live-judge')
        score = oracle.parse(process.output(
            ['sh', '-c', 'cat "$1" | "$0" -r "$2" -', tool, path,
             self.directory]))
        self.assertEqual((score.exact, score.cut, score.samples), (1, 1, 2))

    def test_size_of_a_rivals_dump(self) -> None:
        """A sample ends with its dump, the valid size and the data source."""
        path = self.recording(self.sample(self.TRUE, (IN_START,) * 300))
        data = self.directory / 'data'
        for option, size, valid in (('-l', 8192, 8192), ('-d64', 64, 64),
                                    ('-d32000', 32000, 9600)):
            self.tool('live-judge', option, '-w', data, '-r', self.directory,
                      path)
            self.assertEqual(struct.unpack(
                f'<Q{size}xQ8x', data.read_bytes()[-size - 24:]),
                (size, valid))
        for option in ('-d0', '-d12', '-d65536', '-d-8', '-d8k'):
            self.assert_refused(self.tool('live-judge', option, path),
                                'not a multiple of 8')

    def test_bad_recordings(self) -> None:
        path = self.recording(self.sample([])[:-1])
        self.assert_refused(self.tool('live-judge', path), 'truncated')
        self.assert_refused(self.tool('live-judge', '-m0', path),
                            'not a number')
        self.assert_refused(self.tool('live-judge', '-jnone', path),
                            'no such judge')
        self.assert_refused(self.tool('live-judge', self.program),
                            'not a recording')
