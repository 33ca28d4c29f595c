# SPDX-License-Identifier: GPL-2.0
"""make report, from a perf.data to the files that it leaves."""

import gzip
import subprocess
from unittest import mock

from lab.build import perf_build
from lab.checks.report_check import sstripped
from lab.core import process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.profile import recording

from .boards import (ARM, BARE, KALLSYMS, MIPS, NO_TABLES, POWERPC, PROGRAM,
                     SVG, X86, ReportTest, in_kernel, perf_data)
from .sandbox import contents, write_files

CALLERS = ['_start', 'last', 'forever', 'leaf']
PIE, FIXED = ['-fPIE', '-pie'], ['-fno-pie', '-no-pie']
PLAIN_MIPS = [*FIXED, '-mno-abicalls']
MACHINES = {
    'x86-64': (X86, PIE),
    'i386': (X86, ['-m32', *FIXED]),
    'MIPS32, big-endian': (MIPS, ['-EB', *PLAIN_MIPS]),
    'MIPS16': (MIPS, ['-mips16', *PIE]),
    'MIPS16, big-endian': (MIPS, ['-EB', '-mips16', *PLAIN_MIPS]),
    'microMIPS': (MIPS, ['-mmicromips', *PLAIN_MIPS]),
    'MIPS64, big-endian': (MIPS, ['-EB', '-mabi=64', '-march=mips64r2', *PIE]),
    'powerpc': (POWERPC, ['-m32', '-mbig-endian', '-O1', *FIXED]),
    'ELFv1': (POWERPC, ['-mbig-endian', '-mabi=elfv1', *PIE]),
    'ELFv2': (POWERPC, PIE),
    'A32': (ARM, ['-marm', *PIE]),
    'Thumb': (ARM, ['-mthumb', *PIE]),
    # Its offsets in the file could be addresses too.
    'Thumb, far into the file': (ARM, [
        '-mthumb', *FIXED, '-Wl,-z,separate-code,-z,max-page-size=0x10000']),
}


class Machines(ReportTest):
    def test_staged_and_shipped_files_of_each(self):
        for machine, (cross, flags) in MACHINES.items():
            with self.subTest(machine):
                program = self.build(cross, [*BARE, *NO_TABLES, *flags])
                self.data.write_bytes(perf_data(program, [program.chain()]))
                self.assertIn('Whole stacks: 1 of 1', self.report())
                self.assertEqual(self.names(), ['prog', *CALLERS])
                self.ship(sstripped(program.path))
                self.assertIn('Whole stacks: 1 of 1', self.report())
                self.assertEqual(self.names()[2:], [
                    program.unnamed(name) for name in CALLERS[1:]])

    def test_roots_in_a_stripped_static_glibc(self):
        for cross, start, clone in ((X86, '_start', '__clone3'),
                                    (MIPS, '__start', '__thread_start'),
                                    (POWERPC, '__libc_start_main', '__clone')):
            with self.subTest(cross):
                program = self.build(cross, ['-static', '-pthread'])
                leaf = program.pc('leaf')
                whole = [[leaf, program.after_call(start)],
                         [leaf, program.after_call(clone, 0)]]
                cut = [[leaf], [program.pc(clone)], *(
                    [leaf, program.after_call(name)] for name in
                    ('main', 'start_thread', '__libc_start_call_main'))]
                self.data.write_bytes(perf_data(program, whole + cut))
                process.output([f'{cross}strip', self.symfs / 'bin/prog'])
                self.assertIn('Whole stacks: 2 of 7 (28.5%).\n'
                              '       1  at the start of a program\n'
                              '       1  at the start of a thread',
                              self.report())


class Pictures(ReportTest):
    def test_a_last_call_is_not_named_after_the_next_function(self):
        program = self.build()
        self.assertEqual(program.after_call('last') - program.shift,
                         program.start('worker'))
        kernel = [in_kernel('sys_read', 0), in_kernel('sys_read', 0),
                  in_kernel('handle_sys')]
        self.data.write_bytes(perf_data(program, [(kernel, program.chain())]))
        self.report()
        self.assertEqual(self.names(), [
            'prog', *CALLERS, 'handle_sys_[k]', 'panic_caller_[k]',
            'sys_read_[k]'])
        text = (self.out / 'report.txt').read_text()
        self.assertRegex(text, r'100.00% +0.00% +prog +prog +\[.\] last\n')
        self.assertRegex(text, r'100.00% +100.00% .*\[k\] sys_read\n')
        self.assertNotIn('worker', text)

    def test_a_stripped_function_is_one_box(self):
        program = self.build()
        leaf, *callers = program.chain()
        self.data.write_bytes(perf_data(program, [
            [pc, *callers] for pc in (leaf, program.start('leaf')
                                      + program.shift)]))
        self.ship(sstripped(program.path))
        self.report()
        self.assertEqual(self.names(),
                         ['prog', *map(program.unnamed, CALLERS)])
        self.assertRegex((self.out / 'report.txt').read_text(),
                         rf'100.00% +100.00% .*{program.start("leaf"):#x}\n')

    def test_labels_are_hidden(self):
        program = self.build(source=PROGRAM.replace(
            'while (n <', 'n++; asm("\\"$L5\\": __pool_leaf_3:"); while (n <'))
        self.data.write_bytes(perf_data(program, [(
            [in_kernel('$L12'), in_kernel('handle_sys')],
            [program.pc(r'(?:\$L5|__pool_leaf_3)')])]))
        self.report()
        self.assertEqual(self.names(), ['[cut]', 'prog', 'leaf',
                                        'handle_sys_[k]', 'sys_read_[k]'])

    def test_cut_stacks_and_colours(self):
        program = self.build()
        self.data.write_bytes(perf_data(program, [
            ([in_kernel('handle_sys')], program.chain()),
            program.chain()[:2]]))
        self.assertIn('Cut stacks: 1 of 2 (50.0%). Most end in:\n'
                      '       1  forever\n', self.report())
        self.assertEqual(self.names()[:4], ['[cut]', 'prog', 'prog', '_start'])
        for name, box in self.boxes()[3:]:
            red, _, blue = map(int, box.find(f'{SVG}rect').get('fill')[
                4:-1].split(','))
            self.assertEqual(blue > red, name.endswith('_[k]'), name)

    def test_names_stay_text(self):
        names = ['</text><script>alert(1)</script>', "\\');alert(1);//",
                 'a;b "c" &amp; 12', 'f<int>::operator->', 'é' * 200]
        title = self.top / '<b>&.txt'
        title.write_bytes(b'a;<\xff\x01> 5 7/7 1.5: 1 cpu-clock:\n' + ''.join(
            f'\t 10 {name}+0x4 (/bin/p)\n' for name in names).encode())
        self.report(DATA=title, SYMFS='')
        self.assertEqual(self.names(), ['[cut]', r'a;<\xff\x01> 5',
                                        *reversed(names)])
        for _, box in self.boxes():
            self.assertNotIn('alert', str(box.attrib))
        self.assertIn('>&lt;b&gt;&amp;.txt<',
                      (self.out / 'flamegraph.svg').read_text())
        for name in names:
            self.assertIn(name, (self.out / 'report.txt').read_text())

    def test_names_of_cxx_are_demangled(self):
        program = self.build(source=PROGRAM.replace(
            'volatile', 'static void leaf(void) asm("_ZN1a1bEv"); volatile'))
        self.data.write_bytes(perf_data(program, [[program.pc('_ZN1a1bEv')]]))
        self.report()
        self.assertEqual(self.names()[-1], 'a::b')


class Inputs(ReportTest):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.chains = [([in_kernel('sys_read'), in_kernel('handle_sys')],
                        self.program.chain())]
        self.data.write_bytes(perf_data(self.program, self.chains))

    def test_empty_chain(self):
        self.data.write_bytes(perf_data(self.program, [[], *self.chains]))
        self.assertIn('Most end in:\n       1  leaf\n', self.report())

    def test_missing_file(self):
        (self.symfs / 'bin/prog').unlink()
        summary = self.report()
        self.assertIn('Missing: /bin/prog', summary)
        self.assertIn('Whole stacks: 0 of 1', summary)
        self.assertEqual(self.names()[0], '[not judged]')

    def test_another_build_without_an_id(self):
        self.build(source=PROGRAM.replace('n++', 'n += n * 77'))
        self.assertIn('Mismatched: /bin/prog', self.report())
        self.assertEqual(self.names()[2:6], ['[prog]'] * 4)

    def test_build_ids(self):
        for build_id, is_other in ((self.program.image.build_id(), False),
                                   ('ab' * 20, True)):
            self.data.write_bytes(perf_data(
                self.program, self.chains, build_id=bytes.fromhex(build_id)))
            self.assertEqual('Mismatched: /bin/prog' in self.report(),
                             is_other)

    def test_damaged_file(self):
        for damaged in (b'#!/bin/sh\n', self.program.image.data[:200]):
            self.ship(damaged)
            self.assertIn('Unreadable: /bin/prog', self.report())

    def test_absolute_link_stays_in_symfs(self):
        (self.symfs / 'bin').rename(self.symfs / 'sbin')
        (self.symfs / 'bin').symlink_to('/sbin')
        self.assertIn('Whole stacks: 1 of 1', self.report())

    def test_debug_file(self):
        write_files(self.symfs, {'bin/.debug/prog': ''})
        process.output(['objcopy', '--only-keep-debug', self.program.path,
                        self.symfs / 'bin/.debug/prog'])
        self.ship(sstripped(self.program.path))
        self.report()
        self.assertEqual(self.names()[1:5], CALLERS)

    def test_kernel_symbols(self):
        vmlinux = self.top / 'vmlinux'
        process.output(
            ['gcc', '-xassembler', '-', '-nostdlib', '-static', '-o', vmlinux],
            stdin=''.join(f'"{line.split()[2]}": .skip 0x100\n'
                          for line in KALLSYMS.splitlines()))
        self.report(KALLSYMS='', VMLINUX=vmlinux)
        self.assertEqual(self.names()[-1], 'sys_read_[k]')
        self.assertIn('give KALLSYMS or VMLINUX', self.report(KALLSYMS=''))
        self.assertEqual(self.names()[-1], '[kernel.kallsyms]_[k]')
        self.kallsyms.write_text(KALLSYMS.replace('500 t', '600 t'))
        self.assertIn(f'Mismatched: {self.kallsyms}', self.report())
        self.assertEqual(self.names()[-1], '[kernel.kallsyms]_[k]')

    def test_compressed(self):
        for path in (self.data, self.kallsyms):
            path.write_bytes(gzip.compress(path.read_bytes()))
        self.assertIn('Whole stacks: 1 of 1', self.report())
        self.assertEqual(self.names()[-1], 'sys_read_[k]')

    def test_only_a_newer_file_needs_the_series_perf(self):
        build = self.enterContext(mock.patch.object(
            perf_build, 'for_host', side_effect=LabError('built')))
        source = recording.Recording(self.data)
        recording.read(Settings({}), source)
        build.assert_not_called()
        self.data.write_bytes(perf_data(self.program, self.chains,
                                        attributes_size=256))
        self.assertRaisesRegex(LabError, 'built', recording.read, Settings({}),
                               source)

    def test_truncated(self):
        whole = self.data.read_bytes()
        for size in (5, 50, 150, 400, len(whole) - 1):
            self.data.write_bytes(whole[:size])
            self.refuses('perf.data is truncated')
        self.data.write_bytes(gzip.compress(whole)[:-20])
        self.refuses('perf.data is truncated')
        self.data.write_bytes(whole[:48] + bytes(8) + whole[56:])
        self.refuses('perf.data is unfinished')
        self.assertFalse(self.out.exists())

    def test_stream(self):
        stream = subprocess.run(['perf', 'inject', '-i', self.data, '-o', '-'],
                                capture_output=True, check=True).stdout
        self.data.write_bytes(stream)
        self.assertIn('Whole stacks: 1 of 1', self.report())
        self.data.write_bytes(stream[:-20])
        self.refuses('perf.data is truncated')

    def test_bad_inputs_leave_the_last_report(self):
        self.report()
        before, bad = contents(self.out), self.top / 'bad'
        self.refuses('DATA: .*bad does not exist', DATA=bad)
        self.refuses('DATA: .* is a directory', DATA=self.symfs)
        self.refuses('SYMFS: .*bad is not a directory', SYMFS=bad)
        self.refuses('KALLSYMS: .*bad is not a file', KALLSYMS=bad)
        self.refuses('KALLSYMS: .* is not a copy', KALLSYMS=self.data)
        self.refuses('VMLINUX: .* is not a whole ELF', VMLINUX=self.data)
        self.refuses('neither a perf.data nor', DATA=self.program.path)
        bad.write_text('00000000 T _text\n00000000 t f\n')
        self.refuses('every address .* is 0', KALLSYMS=bad)
        bad.write_text('')
        self.refuses('bad is empty', DATA=bad)
        self.refuses('is an input', DATA=self.out / 'report.txt')
        self.assertEqual(contents(self.out), before)

    def test_inputs_in_out_are_kept(self):
        self.out = self.top
        before = contents(self.top)
        self.report()
        self.assertLess(before.items(), contents(self.top).items())
        self.assertIn('forever',
                      process.output([self.out / 'report.sh', '--stdio']))

    def test_directory_of_an_earlier_make_run(self):
        """As the first release wrote it, with no summary.txt."""
        write_files(self.out, {
            'kallsyms': KALLSYMS, 'report.txt': 'old', 'flamegraph.svg': 'old',
            'report.sh': '#!/bin/sh\ncd "$(dirname "$0")" &&\nexec perf report'
                         ' -i perf.data --symfs=symfs --kallsyms=kallsyms'
                         ' "$@"\n'})
        self.data.rename(self.out / 'perf.data')
        self.symfs.rename(self.out / 'symfs')
        (self.out / 'symfs/.guest-root').touch()
        for data in ('', self.out, self.out / 'perf.data'):
            self.assertIn('Whole stacks: 1 of 1',
                          self.report(DATA=data, SYMFS='', KALLSYMS=''))
            self.assertEqual(self.names()[-1], 'sys_read_[k]')
        moved = self.out.rename(self.top / 'moved')
        self.assertIn('sys_read',
                      process.output([moved / 'report.sh', '--stdio']))
