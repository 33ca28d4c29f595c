# SPDX-License-Identifier: GPL-2.0
"""Which stacks count as whole, where only their names are known."""

import unittest
from pathlib import Path

from lab.core import apt
from lab.profile import script, stacks, summary
from lab.profile.recording import Contents, Recording
from lab.profile.stacks import End

FILES = {'k': '[kernel.kallsyms]', 'glibc': '/lib/libc.so.6', '': '/bin/prog',
         'musl': '/lib/libc.so', 'ld': '/lib/ld.so.1', 'none': '[unknown]'}


def profile(*chains):
    """A chain is "file:name+offset" for each frame, innermost first."""
    apt.install(['binutils'])
    text = ''
    for chain in chains:
        text += 'my prog 7/7 \n'
        for frame in chain.split():
            file, _, name = frame.rpartition(':')
            name += '' if '+' in name else '+0x8'
            text += f'\t 1f0 {name} ({FILES[file]})\n'
        text += '\n'
    return stacks.build(Recording(Path()), Contents(script.parse(text)))


class Ends(unittest.TestCase):
    def check(self, end, *chains):
        for chain in chains:
            stack, = profile(chain).samples
            self.assertEqual(stack.end, end, chain)

    def test_whole(self):
        self.check(End.PROGRAM, 'main musl:libc_start_main_stage2 __start',
                   'k:vfs_read k:syscall_common main _start',
                   'main glibc:__libc_start_main@@GLIBC_2.34')
        self.check(End.LOADER, 'ld:_dl_init ld:_dl_start_user')
        self.check(End.THREAD, 'f musl:start musl:__clone', 'f glibc:clone',
                   'f glibc:__clone3', 'main.f runtime.goexit.abi0',
                   'k:ret_from_fork glibc:clone')
        self.check(End.KERNEL_TASK, 'k:do_idle k:start_kernel',
                   'k:do_idle k:start_secondary k:common_startup_64',
                   'k:do_idle k:rest_init',
                   'k:kthread k:ret_from_kernel_thread',
                   'k:kthread k:ret_from_fork_asm k:restore_all_switch_stack',
                   'k:kthread k:ret_from_fork k:ret_from_fork_asm')
        self.check(End.NO_USER_STACK, 'k:load_elf_binary k:syscall_common',
                   'k:do_exit k:entry_SYSCALL_64_after_hwframe')

    def test_cut(self):
        self.check(
            End.CUT, '', 'f main', 'f none:[unknown]', 'f ld:_dl_init',
            'f _start none:[unknown]', 'f glibc:start_thread',
            'f glibc:_start', 'glibc:clone',
            'musl:__clone musl:clone', 'main.f runtime.systemstack',
            'k:vfs_read k:syscall_common', 'k:do_idle', 'k:do_exit',
            'k:schedule_tail k:ret_from_fork', 'k:vfs_read main _start',
            'k:handle_irq k:handle_mm_fault main _start')

    def test_a_name_that_may_be_another_function_s(self):
        self.check(End.NOT_JUDGED, 'f _start+0x4000', 'f _start+0x0',
                   'f [unknown]', 'k:[unknown]')

    def test_libc_start_main_is_no_root_where_it_has_a_caller(self):
        found = profile('glibc:__libc_start_main _start',
                        'main glibc:__libc_start_main')
        self.assertEqual([stack.end for stack in found.samples],
                         [End.PROGRAM, End.CUT])

    def test_summary(self):
        text = summary.describe(profile(
            'f _start', 'k:do_idle k:start_kernel', 'f g', 'h g', 'f ' * 127,
            'k:vfs_read f _start'))
        self.assertEqual(text.splitlines()[:9], [
            'Whole stacks: 2 of 6 (33.3%).',
            '       1  at the start of a program',
            '       1  at the start of a kernel thread or the idle task',
            'Cut stacks: 4 of 6 (66.6%). Most end in:',
            '       2  g', '       1  f', '       1  vfs_read_[k]',
            '1 of the cut stacks have a whole user part.',
            "1 stop at perf's limit of 127 frames; raise the sysctl "
            'kernel.perf_event_max_stack.'])
