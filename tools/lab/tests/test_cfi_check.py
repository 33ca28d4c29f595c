# SPDX-License-Identifier: GPL-2.0
"""What cfi-check makes of frames that its table does not fully describe."""

from lab.build import toolchain
from lab.checks import cfi
from lab.core import process, target
from lab.core.errors import LabError
from lab.tests.test_oracle import WithProgram

# Each table goes by a frame register, and each epilogue by sp, so that the
# search gives a rule by sp.  That holds only if GROW leaves sp alone.
MIPS16 = '''
    .set mips16
    .cfi_sections .debug_frame
    .globl __start
__start:
    .cfi_startproc
    save 128, $ra, $s0-$s1
    .cfi_def_cfa_offset 128
    .cfi_offset 31, -4
    .cfi_offset 17, -8
    .cfi_offset 16, -12
    addiu $s1, $sp, 16
    .cfi_def_cfa 17, 112
again:
    jalr $v1
back:
    bnez $v0, grow
    restore 128, $ra, $s0-$s1
    .cfi_remember_state
    .cfi_def_cfa 29, 0
    .cfi_restore 31
    .cfi_restore 17
    .cfi_restore 16
    jrc $ra
grow:
    .cfi_restore_state
    GROW
    b again
    .cfi_endproc
'''
X86_64 = '''
    .globl _start
_start:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset 6, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register 6
    sub $32, %rsp
again:
    call *%rbx
back:
    test %eax, %eax
    jne grow
    add $32, %rsp
    pop %rbp
    .cfi_remember_state
    .cfi_def_cfa 7, 8
    ret
grow:
    .cfi_restore_state
    GROW
    jmp again
    .cfi_endproc
'''
# No return is in reach, so a rule needs the stack's word for it.
ENDLESS = '''
    .globl _start
_start:
    .cfi_startproc
    .cfi_undefined 16
    call endless
    hlt
    .cfi_endproc
endless:
    .cfi_startproc
    push %rbx
    .cfi_def_cfa_offset CFA
    .cfi_offset 3, -16
back:
    inc %ebx
    jmp back
    .cfi_endproc
'''


class Frames(WithProgram):
    def explain(self, machine: str, source: str, define: str) -> str:
        """What is said about the address of the label "back"."""
        chosen = target.load(machine)
        toolchain.prepare(chosen)
        process.output(
            [f'{chosen.cross}gcc', '-g', '-nostdlib', '-static', f'-D{define}',
             '-o', self.program, '-xassembler-with-cpp', '-'], stdin=source)
        address, = (int(line.split()[0], 16) & ~int(source == MIPS16)
                    for line in process.output(
                        [f'{chosen.cross}nm', self.program]).splitlines()
                    if line.endswith(' back'))
        return self.tool('cfi-check', f'-x{address:x}', self.program).stdout

    def test_alloca_on_the_way_back_to_a_call(self) -> None:
        for machine, source, grow, verdict in (
                ('mipsel', MIPS16, 'nop', 'right return address'),
                ('mipsel', MIPS16, 'addiu $sp, -16', 'wrong return address'),
                ('mipsel', MIPS16, 'move $sp, $v0', 'wrong return address'),
                ('mipsel', MIPS16, 'jrc $v0', 'right return address'),
                ('mipsel', MIPS16, 'addiu $sp, -16; jrc $v0',
                 'wrong return address'),
                ('x86_64', X86_64, 'nop', 'right return address'),
                ('x86_64', X86_64, 'sub $16, %rsp', 'wrong return address'),
                ('x86_64', X86_64, 'sub %rax, %rsp', 'wrong top frame')):
            with self.subTest(grow):
                self.assertRegex(self.explain(machine, source, f'GROW={grow}'),
                                 rf'\n{verdict} .* rule .*: cfa=r(29|7)\+')

    def test_x86_rule_is_tried_on_a_frame(self) -> None:
        """As in the kernel, one that leads to no return address is refused."""
        self.assertRegex(self.explain('x86_64', ENDLESS, 'CFA=16'),
                         r'\nright top frame .* cfa=r7\+16')
        self.assertIn('\ngave-up top frame',
                      self.explain('x86_64', ENDLESS, 'CFA=48'))

    def test_report_gives_the_figures_of_the_gate(self) -> None:
        for claimed, wrong in ((32, 0), (40, 100)):
            report = self.tool('cfi-check', '-c',
                               self.assemble('file', claimed))
            found = {each.name: each.value
                     for each in cfi.figures('it', report.stdout)}
            self.assertEqual(found['CFI of it, return address wrong'], wrong)
            self.assertEqual(found['CFI of it, return address gave up'], 0)
        with self.assertRaisesRegex(LabError, 'did not judge it'):
            list(cfi.figures('it', ''))
