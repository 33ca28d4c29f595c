# SPDX-License-Identifier: GPL-2.0
"""Each judge passes a true chain, and fails planted cut and wrong ones."""

import os
import re
import tempfile
import unittest
from pathlib import Path
from typing import Mapping, Sequence

from lab.build import toolchain
from lab.core import apt, cache, process, target
from lab.core.settings import Settings
from lab.measure import oracle
from lab.series import linux
from lab.tests import judge_programs, recordings
from lab.tests.recordings import LINK, PC

STACK, OTHER_STACK, GENERATED = 0x7f000000, 0x60000000, 0x50000000
RAX, RBP = 0, 6


class Program(unittest.TestCase):
    """One program, and samples of it that are made by hand."""
    TARGET, SP, WORD = 'x86_64', 7, 8
    JUDGE = 'cfi'
    SOURCE = judge_programs.X86_64
    STRIP = False
    EXECUTABLE_STACK = 0

    def build(self) -> None:
        self.binutils('gcc', '-nostdlib', '-static', '-Wl,--eh-frame-hdr',
                      '-xassembler-with-cpp', '-', '-o', stdin=self.SOURCE)

    def binutils(self, tool: str, *options: str, stdin: str = '') -> str:
        return process.output([f'{self.target.cross}{tool}', *options,
                               self.program], stdin=stdin)

    def setUp(self) -> None:
        self.target = target.load(self.TARGET)
        toolchain.prepare(self.target)
        self.tool = oracle.host_tool(linux.choose(Settings(dict(os.environ))),
                                     'live-judge')
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)
        self.program = self.directory / 'program'
        self.code = b''     # at the pc, if the recorder has copied that
        self.build()
        self.at = {name.removesuffix('.abi0'): int(address, 16)
                   for address, name in re.findall(
                       r'^(\w+) [tT] (.*)', self.binutils('nm'), re.M)}
        self.base = int(re.search(r'LOAD +\w+ (\w+)',
                                  self.binutils('readelf', '-lW'))[1], 16)
        if self.STRIP:
            self.binutils('strip', '--keep-symbol=__start')

    def values(self, words: Sequence[str | int]) -> list[int]:
        return [self.at[word] if isinstance(word, str) else word
                for word in words]

    def verdict(self, chain: Sequence[str | int],
                stack: Sequence[str | int] = (),
                regs: Mapping[int, str | int] = {}, judge: str = '') -> str:
        """The sample is where the chain begins."""
        pcs = self.values(chain)
        state = {PC: pcs[0], self.SP: STACK,
                 **dict(zip(regs, self.values(list(regs.values()))))}
        path = self.directory / 'recording'
        path.write_bytes(
            recordings.header(self.SP)
            + recordings.mmap('/program', self.base,
                              self.program.stat().st_size)
            + recordings.mmap('//anon', GENERATED, 0x1000)
            + recordings.mmap('[stack]', STACK, self.EXECUTABLE_STACK)
            + (recordings.code(pcs[0], self.code) if self.code else b'')
            + recordings.sample(pcs, state, STACK, b''.join(
                word.to_bytes(self.WORD, 'little')
                for word in self.values(stack))))
        judge = judge or self.JUDGE
        named, total = process.output(
            [self.tool, '-j', judge, '-r', self.directory, path]).splitlines()
        self.assertEqual(named.split()[:2], ['judge', judge])
        return re.search(r'(\S+)=1 ', total)[1]

    def assert_true(self, chain: Sequence[str | int],
                    stack: Sequence[str | int] = (),
                    regs: Mapping[int, str | int] = {},
                    needed: Sequence[int] | None = None) -> None:
        """Shorter is cut.  Longer, or without a needed entry, is wrong."""
        self.assertEqual(self.verdict(chain, stack, regs), 'exact')
        for size in range(1, len(chain)):
            self.assertEqual(self.verdict(chain[:size], stack, regs), 'cut')
        self.assertEqual(self.verdict([*chain, chain[-1]], stack, regs),
                         'wrong')
        for index in range(1, len(chain) - 1) if needed is None else needed:
            self.assertEqual(self.verdict([*chain[:index], *chain[index + 1:]],
                                          stack, regs), 'wrong', index)


CALLERS = ['in_outer', 'in_start']
FRAMES = ['in_outer', 0, 'in_start']


class Tables(Program):
    def test_plt(self) -> None:
        self.assert_true([self.at['plt'] + 6, *CALLERS], FRAMES)
        self.assert_true([self.at['plt'] + 11, *CALLERS], [5, *FRAMES])

    def test_realigned_stack(self) -> None:
        self.assert_true(['realigned', *CALLERS],
                         ['in_start', 0, STACK + 32, 0, *FRAMES])
        self.assert_true(['leaf', 'in_by_rax', *CALLERS],
                         ['in_by_rax', 0, 0, *FRAMES], {RAX: STACK + 24})

    def test_old_sp_below_the_dump(self) -> None:
        chain = ['red_zone', *CALLERS]
        self.assert_true(chain, [STACK + 16, STACK + 24, 'leaf', *FRAMES])
        self.assertEqual(self.verdict(chain, [0, 0, 0, *FRAMES]), 'no-truth')

    def test_bad_expression(self) -> None:
        self.assertEqual(self.verdict(['underflow', *CALLERS], FRAMES),
                         'no-truth')

    def test_signal(self) -> None:
        chain = ['leaf', 'trampoline', 'outer', 'in_start']
        context = ['trampoline', *[0] * 20]
        self.assert_true(chain, [*context, STACK + 23 * 8, 'outer',
                                 'in_start'])
        elsewhere = [*context, OTHER_STACK, 'outer']
        self.assertEqual(self.verdict(chain, elsewhere), 'no-truth')
        self.assertEqual(self.verdict(chain, elsewhere, judge='calls'),
                         'exact')

    def test_signal_frame_with_a_table(self) -> None:
        self.assert_true(['leaf', 'in_restorer', 'outer', 'in_start'],
                         ['in_restorer', 'outer', STACK + 32, 0, 'in_start'])

    def test_exec_maps_over_the_old_pc(self) -> None:
        """A fault on the new stack leaves the dump empty too."""
        mapped = recordings.mmap('/program', self.base, 0x3000)
        moved = recordings.mmap('/program', self.base + 1, 0x3000)
        path = self.directory / 'recording'
        for pc, chain, want in (('execve', [], 'exact'),
                                ('execve', CALLERS, 'wrong'),
                                ('leaf', CALLERS, 'no-truth')):
            path.write_bytes(
                recordings.header(self.SP) + mapped + recordings.execve()
                + moved + recordings.sample(
                    self.values([pc, *chain]), {PC: self.at[pc]}, 0, b'',
                    kernel_frames=3))
            output = process.output([self.tool, '-r', self.directory, path])
            self.assertIn(f'{want}=1', output)
            self.assertIn(f'in-exec={int(pc == "execve")}', output)

    def test_exec_maps_over_the_recorder(self) -> None:
        path = self.directory / 'recording'
        path.write_bytes(
            recordings.header(self.SP) + recordings.execve()
            + recordings.mmap('/program', self.base, 0x3000)
            + b''.join(recordings.sample([], {PC: self.at['leaf']}, 0, stack,
                                         kernel_frames=3)
                       for stack in (b'', bytes(8), b'')))
        self.assertIn('in-exec=1', process.output(
            [self.tool, '-r', self.directory, path]))

    def test_clone(self) -> None:
        forked, called = self.at['__clone'] + 2, self.at['__clone'] + 6
        self.assert_true(['leaf', called], [called, *FRAMES])
        self.assert_true([forked], FRAMES, {RAX: 0})
        self.assert_true([forked, *CALLERS], FRAMES, {RAX: 99})


class GapInTables(Program):
    TARGET, SP, WORD = 'mipsel', 29, 4
    SOURCE = judge_programs.MIPS_WITH_GAP

    def test_frame_by_prologue(self) -> None:
        stack = [0, 'in_outer', 0, 0, 0, 'in_start']
        self.assert_true([self.at['multiply'] + 16, *CALLERS], stack)
        self.assert_true([self.at['multiply'] + 12, *CALLERS],
                         [0, 0, *stack[2:]], {LINK: 'in_outer'})

    def test_no_frame(self) -> None:
        """The second has branched around the prologue."""
        for offset in (0, 20):
            self.assert_true([self.at['multiply'] + offset, *CALLERS],
                             [0, 0, 0, 'in_start'], {LINK: 'in_outer'})

    def test_arguments_of_a_system_call(self) -> None:
        for pc in self.values(['with_table', 'without_table']):
            for offset, pushed in ((-8, 0), (0, 2), (4, 0)):
                self.assert_true(
                    [pc + offset, 'in_outer_by_pointer', 'in_start'],
                    [*[0] * (3 + pushed), 'in_start'],
                    {LINK: 'in_outer_by_pointer'})

    def test_table_is_ahead_of_the_code(self) -> None:
        caller = 'in_outer_by_pointer'
        self.assert_true([self.at['one_row'] + 4, caller, 'in_start'],
                         [0, 'in_start', 0, 0, 0, 'in_start'], {LINK: caller})

    def test_lazy_binding(self) -> None:
        binder, caller = self.at['_dl_runtime_resolve'], 'in_outer_by_pointer'
        frame = [0, 0, 0, 'in_start']
        self.assert_true([binder, caller, 'in_start'], frame, {15: caller})
        self.assert_true([binder + 8, caller, 'in_start'], [0, caller, *frame])

    def test_both_guesses_reach_the_root(self) -> None:
        self.assertEqual(self.verdict(
            [self.at['multiply'] + 20, *CALLERS],
            [0, 'in_start', 0, 'in_start'], {LINK: 'in_outer'}), 'no-truth')


class Records(Program):
    JUDGE = 'records'
    CHAIN = [GENERATED, GENERATED + 9, 'in_jit_entry', 'in_start']
    # Two generated frames and jit_entry's, from the third word on.
    FRAMES = [STACK + 40, GENERATED + 9, 7, STACK + 56, 'in_jit_entry', 0,
              'in_start']

    def test_generated_code(self) -> None:
        stack, regs = [1, 2, *self.FRAMES], {RBP: STACK + 16}
        self.assert_true(self.CHAIN, stack, regs)
        self.assertEqual(self.verdict(self.CHAIN, stack, regs, 'cfi'),
                         'no-truth')
        self.assertEqual(self.verdict(self.CHAIN, stack, {RBP: STACK}),
                         'no-truth')

    def test_generated_code_calls_c(self) -> None:
        self.assert_true(['leaf', GENERATED + 5, *self.CHAIN[1:]],
                         [GENERATED + 5, 2, *self.FRAMES], {RBP: STACK + 16})

    def test_record_may_be_missing(self) -> None:
        regs = {RBP: STACK + 16}
        longer = [GENERATED, GENERATED + 5, *self.CHAIN[1:]]
        for chain in (self.CHAIN, longer):
            self.assertEqual(self.verdict(
                chain, [GENERATED + 5, 2, *self.FRAMES], regs), 'no-truth')

    def test_code_tells_a_new_record_from_a_stale_one(self) -> None:
        stack = [STACK + 16, GENERATED + 5, *self.FRAMES]
        regs = {RBP: STACK + 16}
        longer = [GENERATED, GENERATED + 5, *self.CHAIN[1:]]
        self.assertEqual(self.verdict(longer, stack, regs), 'no-truth')
        self.code = b'\x48\x89\xe5'     # mov %rsp, %rbp
        self.assert_true(longer, stack, regs)
        self.code = b'\x90'             # nop
        self.assert_true(self.CHAIN, stack, regs)

    def test_built_in_function_is_read(self) -> None:
        stack, regs = [GENERATED + 5, 2, *self.FRAMES], {RBP: STACK + 16}
        for top in ('builtin', 'builtin_return'):
            self.assert_true([top, GENERATED + 5, *self.CHAIN[1:]], stack,
                             regs)
        self.assert_true(['builtin_body', *self.CHAIN[1:]], stack, regs)


class CallsOnX86(Program):
    JUDGE = 'calls'
    STRIP = True
    EXECUTABLE_STACK = 0x1000

    def test_table_gives_a_stack_address(self) -> None:
        self.assert_true(['leaf', *CALLERS], [STACK + 16])

    def test_tail_call(self) -> None:
        self.assert_true(['leaf', 'in_outer_forwarded', 'in_start'])

    def test_contradictions(self) -> None:
        for chain in (['leaf', 'after_nop', 'in_start'],
                      ['by_rax', 'in_outer_forwarded', 'in_start'],
                      [GENERATED, 'in_outer_forwarded', 'in_start'],
                      ['leaf', 0x1234, *CALLERS]):
            self.assertEqual(self.verdict(chain), 'wrong', chain)

    def test_generated_code(self) -> None:
        self.assert_true([GENERATED, *CALLERS])
        chain = ['leaf', GENERATED + 5, *CALLERS]
        self.assertEqual(self.verdict(chain), 'no-truth')
        # The table of leaf gives the address that cannot be checked.
        self.assert_true(chain, [GENERATED + 5])


class CallsOnMips(Program):
    TARGET, SP, WORD = 'mipsel', 29, 4
    JUDGE = 'calls'
    SOURCE = judge_programs.MIPS
    STRIP = True
    ROOT = ['in_start_c', 'in_start']

    def test_direct_and_tail_calls(self) -> None:
        self.assert_true(['leaf', 'in_outer', *self.ROOT])
        self.assert_true(['a_case', *self.ROOT])
        for chain in (['through_got', 'in_outer'], ['leaf', 'a_case']):
            self.assertEqual(self.verdict([*chain, *self.ROOT]), 'wrong')

    def test_pointers_lead_anywhere(self) -> None:
        for caller in ('in_outer_through_got', 'in_outer_by_pointer'):
            self.assert_true([GENERATED, caller, *self.ROOT])

    def test_mips16(self) -> None:
        self.assert_true([self.at['compact_leaf'] | 1,
                          self.at['in_compact'] | 1, 'in_outer_compact',
                          *self.ROOT])

    def test_signal(self) -> None:
        self.assert_true(['leaf', 'trampoline', 'a_case', *self.ROOT],
                         needed=[1, 3])
        context = [0] * 112
        context[46], context[48 + 2 * 29] = self.at['__start'], STACK + 448
        self.assertEqual(self.verdict(['leaf', 'trampoline', '__start'],
                                      context, {LINK: 'trampoline'}, 'cfi'),
                         'exact')


class RecordsOnMips(Program):
    TARGET, SP, WORD = 'mipsel', 29, 4
    JUDGE = 'records'
    SOURCE = judge_programs.MIPS

    def test_records_link_the_entries(self) -> None:
        chain = ['leaf', GENERATED + 8, GENERATED + 16, 'in_outer_by_pointer',
                 *CallsOnMips.ROOT]
        stack = [0, STACK + 16, chain[1], 0, STACK + 24, chain[2], 0, chain[3]]
        self.assert_true(chain, stack, needed=[2, 3, 4])
        self.assertEqual(self.verdict(chain, stack, judge='calls'), 'exact')
        self.assertEqual(self.verdict(chain[:2] + chain[3:], stack,
                                      judge='calls'), 'no-truth')
        self.assertEqual(self.verdict(chain), 'no-truth')


class CallsOnPowerpc(Program):
    TARGET, SP = 'ppc64le', 1
    JUDGE = 'calls'
    SOURCE = judge_programs.POWERPC

    def test_direct_calls(self) -> None:
        self.assert_true(['leaf', 'in_middle', 'in_outer', 'in_start'],
                         needed=[1])
        self.assertEqual(self.verdict(['leaf', 'middle', 'in_start']), 'wrong')

    def test_back_chain_links_generated_code(self) -> None:
        chain = ['leaf', GENERATED + 8, GENERATED + 16, 'in_start']
        self.assert_true(chain, [STACK + 32, 0, chain[1], 0,
                                 STACK + 64, 0, chain[2], 0, 0, 0, chain[3]],
                         needed=[])
        self.assertEqual(self.verdict(chain), 'no-truth')


class GoOnX86(Program):
    """Sizes and return addresses come from objdump, not from Go's table."""
    JUDGE = 'go'
    GOARCH = 'amd64'
    PROLOGUE = r'sub +\$(\w+),%rsp'
    CALL = r'\tcall .*{}.*\n *(\w+):'
    POINTER = r'\*'
    PC_UNIT = 1

    def build(self) -> None:
        apt.install(['golang-go'])
        source = self.program.with_name('main.go')
        source.write_text(judge_programs.GO)
        process.output(['/usr/bin/go', 'build', '-o', self.program, source],
                       env={'GOARCH': self.GOARCH, 'CGO_ENABLED': '0',
                            'GOCACHE': str(cache.root() / 'go')})

    def find(self, function: str, pattern: str) -> list[str]:
        start = self.at[function]
        end = min(addr for addr in self.at.values() if addr > start)
        return re.findall(pattern, self.binutils(
            'objdump', '-dwz', f'--start-address={start}',
            f'--stop-address={end}'))

    def returns_to(self, function: str, callee: str) -> int:
        """Without a name, the callee is called through a pointer."""
        operand = f'<{callee}(?:.abi0)?>' if callee else self.POINTER
        return int(self.find(function, self.CALL.format(operand))[0], 16)

    def frame(self, function: str, caller: int) -> list[int]:
        size = int(self.find(function, self.PROLOGUE)[0], 0) // self.WORD
        return [*[0] * size, caller] if self.SP == 7 \
            else [caller, *[0] * (size - 1)]

    def goroutine(self) -> tuple[list[int], list[int]]:
        """The callers of leaf, and their frames."""
        chain = [self.returns_to('main.inner', 'main.leaf'),
                 self.returns_to('main.main', 'main.inner'),
                 self.at['runtime.goexit'] + self.PC_UNIT]
        return chain, (self.frame('main.inner', chain[1])
                       + self.frame('main.main', chain[2]))

    def called(self, caller: int,
               stack: list[int]) -> tuple[list[int], dict[int, int]]:
        """The stack and registers at the first instruction of a function."""
        return ([caller, *stack], {}) if self.SP == 7 \
            else (stack, {LINK: caller})

    def test_goroutine(self) -> None:
        callers, frames = self.goroutine()
        self.binutils('strip')
        chain, state = ['main.leaf', *callers], self.called(callers[0], frames)
        self.assert_true(chain, *state)
        self.assertEqual(self.verdict(chain, *state, 'cfi'), 'no-truth')
        self.assertEqual(self.verdict(chain, *self.called(
            callers[0], frames[:3])), 'no-truth')

    def test_preemption(self) -> None:
        callers, frames = self.goroutine()
        spare = [0] * 3 if self.SP == 1 else []
        self.assert_true(['runtime.asyncPreempt', 'main.leaf', *callers],
                         *self.called(self.at['main.leaf'],
                                      [callers[0], *spare, *frames]))

    def test_mcall_is_a_root(self) -> None:
        caller = self.returns_to('runtime.mcall', '')
        self.assert_true(['main.leaf', caller], *self.called(caller, [0] * 9))

    def test_system_stack(self) -> None:
        switch = self.returns_to('runtime.systemstack', '')
        in_mstart = self.returns_to('runtime.mstart', 'runtime.mstart0')
        state = self.called(switch, [in_mstart] * 9)
        self.assert_true(
            ['main.leaf', switch,
             self.returns_to('runtime.main', 'runtime.systemstack'),
             self.at['runtime.goexit'] + self.PC_UNIT], *state, needed=[1])
        for stale in (in_mstart, self.returns_to('main.main', 'main.inner')):
            self.assertEqual(self.verdict(['main.leaf', switch, stale],
                                          *state), 'wrong')

    def test_growing_the_stack(self) -> None:
        switch = self.returns_to('runtime.morestack', 'runtime.newstack')
        grown = self.returns_to('main.inner', 'runtime.morestack_noctxt')
        self.assert_true(
            ['runtime.newstack', switch, grown, *self.goroutine()[0][1:]],
            *self.called(switch, [0] * 9), needed=[1, 2])


class GoOnMips(GoOnX86):
    TARGET, SP, WORD = 'mipsel', 29, 4
    GOARCH = 'mipsle'
    PROLOGUE = r'addiu\tsp,sp,-(\d+)'
    CALL = r'\tjal.*{}.*\n.*\n *(\w+):'
    POINTER = r'r\t'
    PC_UNIT = 4


class GoOnPowerpc(GoOnX86):
    TARGET, SP = 'ppc64le', 1
    GOARCH = 'ppc64le'
    PROLOGUE = r'stdu +r31,-(\d+)'
    CALL = r'\tb(?:l |ct).*{}.*\n *(\w+):'
    POINTER = 'rl'
    PC_UNIT = 4
