# SPDX-License-Identifier: GPL-2.0
"""live-replay, on recordings made by hand."""

import os
import struct
from pathlib import Path

from lab.core import process
from lab.core.settings import Settings
from lab.measure import replay
from lab.series import linux
from lab.tests import recordings
from lab.tests.test_oracle import (BASE, CROSS, IN_OUTER, IN_START, LEAF,
                                   PROGRAM, TEXT, WithProgram)

STACK = 0x7f0000
TRUE = [LEAF, IN_OUTER, IN_START]
MAPPED = recordings.mmap('/program', BASE, 0x2000)
VDSO = 0x500000
# What a signal frame has before its sigcontext, and that before the pc.
O32_SIGFRAME, O32_SIGCONTEXT = 24, 8


def in_leaf(chain: list[int], **more: int) -> bytes:
    regs = {recordings.PC: LEAF, 29: STACK, recordings.LINK: IN_OUTER,
            31: IN_OUTER}
    return recordings.sample(chain, regs, STACK,
                             struct.pack('<28xI', IN_START), **more)


class Replay(WithProgram):
    def setUp(self) -> None:
        super().setUp()
        self.tools = replay.Tools.build(
            linux.choose(Settings(dict(os.environ))))
        self.files = [f'-r{self.directory}']

    def recording(self, *records: bytes) -> Path:
        path = self.directory / 'recording'
        path.write_bytes(b''.join([recordings.header(29), MAPPED, *records]))
        return path

    def compare(self, *records: bytes) -> replay.Agreement:
        return self.tools.compare(self.recording(*records), self.files)

    def test_judge_gets_the_replayed_chain(self) -> None:
        path = self.recording(in_leaf([LEAF, 4]), in_leaf([], kernel_frames=3))
        score = self.tools.judge(path, self.files, [])
        self.assertEqual((score.exact, score.samples), (2, 2))

    def test_classes(self) -> None:
        self.assertEqual(
            self.compare(in_leaf(TRUE), *[in_leaf([*TRUE, LEAF])] * 2,
                         *[in_leaf([LEAF])] * 3, *[in_leaf([LEAF, 4])] * 4),
            replay.Agreement(1, 2, 3, 4, 0))

    def test_generated_code_is_not_in_a_recording(self) -> None:
        self.assertEqual(self.compare(
            recordings.mmap('//anon', VDSO, 0x1000),
            in_leaf([LEAF, VDSO])).unrecorded, 1)

    def test_dump_ends_early(self) -> None:
        self.assertEqual(self.compare(recordings.sample(
            TRUE, {recordings.PC: LEAF, 29: STACK, 31: IN_OUTER}, STACK,
            bytes(16))).unrecorded, 1)

    def test_kernel_frames_count_towards_the_limit(self) -> None:
        self.assertEqual(self.compare(in_leaf(TRUE[:2], kernel_frames=125),
                                      in_leaf([], kernel_frames=127)).same, 2)

    def test_fork_and_exec(self) -> None:
        self.assertEqual(self.compare(
            recordings.fork(recordings.PID, 8), recordings.execve(),
            in_leaf(TRUE, pid=8), in_leaf([], kernel_frames=1)).same, 2)

    def test_memory_is_gone_before_the_exec_is_reported(self) -> None:
        self.assertEqual(self.compare(recordings.sample(
            [], {recordings.PC: LEAF, 29: STACK, 31: IN_OUTER}, STACK, b'',
            kernel_frames=1)).same, 1)

    def test_new_code_drops_the_rules(self) -> None:
        process.output(
            [f'{CROSS}gcc', '-nostdlib', '-static', f'-Wl,-Ttext={TEXT:#x}',
             '-DFRAME=32', '-o', self.directory / 'other',
             '-xassembler-with-cpp', '-'],
            stdin=PROGRAM.replace('28($sp)', '24($sp)'))
        self.assertEqual(self.compare(
            in_leaf(TRUE), recordings.mmap('/other', BASE, 0x2000),
            in_leaf(TRUE[:2])).same, 2)

    def test_mapping_is_covered_in_part(self) -> None:
        self.assertEqual(self.compare(
            recordings.mmap('/missing', TEXT + 0x100, 8),
            in_leaf(TRUE)).same, 1)

    def test_signal_frame(self) -> None:
        """A handler in leaf has interrupted leaf."""
        (self.directory / 'recording.vdso').write_bytes(
            struct.pack('<64xII4024x', 0x24020000 | 4119, 0xc))
        saved = [0] * 32
        saved[29], saved[31] = STACK + 512, IN_OUTER
        frame = bytes(O32_SIGFRAME + O32_SIGCONTEXT) + struct.pack(
            '<33Q', LEAF, *saved)
        self.assertEqual(self.compare(
            recordings.mmap('[vdso]', VDSO, 0x1000), recordings.sample(
                [LEAF, VDSO + 64, *TRUE],
                {recordings.PC: LEAF, 29: STACK, 31: VDSO + 64}, STACK,
                frame.ljust(540, b'\0') + struct.pack('<I', IN_START))).same,
            1)

    def test_bad_input(self) -> None:
        path = self.recording(in_leaf(TRUE))
        for arguments, why in (([path], 'give -r'),
                               (['-m0', path], 'not a number'),
                               ([f'-o{path}', path], 'File exists'),
                               ([self.program], 'not a recording')):
            self.assert_refused(self.tool('live-replay', *arguments), why)
        for records, why in (([in_leaf(TRUE)[:-1]], 'truncated'),
                             ([struct.pack('<IHH', 1, 0, 4)], 'damaged'),
                             ([], 'no samples')):
            self.assert_refused(self.tool('live-replay', *self.files,
                                          self.recording(*records)), why)
