# SPDX-License-Identifier: GPL-2.0
"""The text of perf script, as users save it."""

import gzip
import re

from lab.checks.report_check import sstripped
from lab.core import process
from lab.profile import script

from .boards import ReportTest, in_kernel, perf_data

COMMAND = 'my prog 2'
NAMES = [COMMAND, '_start', 'last', 'forever', 'leaf', 'handle_sys_[k]',
         'sys_read_[k]']


class Saved(ReportTest):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.data.write_bytes(perf_data(self.program, 3 * [(
            [in_kernel('sys_read'), in_kernel('handle_sys')],
            self.program.chain())], COMMAND.encode()))

    def script(self, *options):
        return process.output(['perf', 'script', '-i', self.data, '--symfs',
                               self.symfs, '--kallsyms', self.kallsyms,
                               *options])

    def read(self, saved, **variables):
        (self.top / 'saved').write_bytes(saved)
        return self.report(DATA=self.top / 'saved', **variables)

    def test_options(self):
        for options in (
                '', '--header', '--ns', '-F+pid,+misc', '-F+srcline',
                '--show-task-events --show-mmap-events --show-round-events',
                '-Fcomm,ip,sym', '-Fcomm,tid,ip,sym,dso', '-Fcomm,ip,dso',
                '-Fcomm,period,ip,sym,dso', '-Fcomm,time,event,ip,sym,symoff',
                '-Fcomm,pid,tid,cpu,period,ip,sym,dso', '-Fip,sym,dso'):
            with self.subTest(options):
                samples = script.parse(self.script(*options.split())).samples
                self.assertEqual(
                    [(each.command, len(each.frames)) for each in samples],
                    3 * [('' if options == '-Fip,sym,dso' else COMMAND, 6)])
                self.assertEqual(samples[0].frames[2].symbol,
                                 '' if options == '-Fcomm,ip,dso' else 'leaf')
                self.assertIn(samples[0].frames[2].file, ('', '/bin/prog'))

    def test_encodings(self):
        text = self.script('--header')
        windows = text.replace('\n', '\r\n')
        coloured = re.sub(r'(leaf|my prog)', '\x1b[01;31m\x1b[K\\1\x1b[m',
                          text.expandtabs())
        for number, saved in enumerate((
                text.encode(), windows.encode('utf-8-sig'),
                windows.encode('utf-16'), gzip.compress(text.encode()),
                f'# perf script\n{coloured}root@board:~# '.encode(),
                text.rstrip().encode())):
            with self.subTest(number):
                self.assertEqual(self.read(saved),
                                 'Whole stacks: 3 of 3 (100.0%).\n'
                                 '       3  at the start of a program\n')
                self.assertEqual(self.names(), NAMES)

    def test_last_line_cut_short(self):
        summary = self.read(self.script().rstrip()[:-9].encode())
        self.assertIn('Whole stacks: 2 of 2', summary)
        self.assertIn('stops within a sample', summary)

    def test_with_no_files(self):
        self.assertIn('Whole stacks: 3 of 3', self.read(
            self.script().encode(), SYMFS='', KALLSYMS=''))
        self.assertEqual(self.names(),
                         [*NAMES[:2], '[before worker]', *NAMES[3:]])

    def test_board_that_prints_addresses_and_has_no_names(self):
        """With the mappings, with the offsets, or with neither."""
        self.ship(sstripped(self.program.path))
        texts = [re.sub(r'(\w+)( \[unknown\] \(/bin/prog)', lambda frame: (
            f'{int(frame[1], 16) + self.program.shift:x}{frame[2]}'
            + f'+0x{frame[1]}' * has_offset), self.script(*options))
            for has_offset, *options in ([False, '--show-mmap-events'],
                                         [True], [False])]
        self.ship(self.program.image.data)
        for text in texts:
            self.assertIn('Whole stacks: 3 of 3', self.read(text.encode()))
            self.assertEqual(self.names(), NAMES)

    def test_with_no_call_stacks(self):
        summary = self.read(self.script('-G').encode())
        self.assertIn('recorded with -g?', summary)
        self.assertEqual(self.names(), ['[cut]', COMMAND, 'sys_read_[k]'])

    def test_lost_records(self):
        text = 'p 1/1 PERF_RECORD_LOST lost 12\n' + self.script()
        self.assertIn('perf lost 12 records', self.read(text.encode()))

    def test_frames(self):
        for line, expected in {
                'a(int) (/my (old) dir)': ('a(int)', None, '/my (old) dir'),
                'f(void (*)())+0x1c (/x (deleted))': (
                    'f(void (*)())', 0x1c, '/x (deleted)'),
                'LA;b (/tmp/perf-1.map)': ('LA;b', None, '/tmp/perf-1.map'),
                'operator() (int)+0x4': ('operator() (int)', 4, ''),
                '[unknown] ([unknown])': ('', None, '[unknown]')}.items():
            frame, = script.parse(f'p 1/1\n\t 10 {line}\n\n').samples[0].frames
            self.assertEqual(frame[1:4], expected)

    def test_inlined_functions_and_registers(self):
        text = ('p 1/1\n\t 10 small+0x1 (inlined)\n\t 10 f+0x1 (/x)\n'
                ' ABI:2    AX:0x0\n')
        self.assertEqual([[frame.symbol for frame in each.frames] for each
                          in script.parse(2 * text).samples], 2 * [['f']])
