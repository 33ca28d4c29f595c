# SPDX-License-Identifier: GPL-2.0
"""The patched source tree, and bad input on the way to it."""

import shutil
import tarfile
from pathlib import Path

from .sandbox import FIX, LINES, OLDER, Sandbox, contents, write_files


class Source(Sandbox):
    def test_series_goes_on_a_copy(self) -> None:
        before = contents(self.linux)
        tree = Path(self.make('source'))
        self.assertIn('line ten', (tree / 'kernel/events/core.c').read_text())
        self.assertEqual((tree / 'kernel/unwind/Kconfig').read_text(),
                         'config UNWIND_CODE\n')
        self.assertIn('a\n\nSTACKS\nF:\tkernel/unwind/\n\nSTYLE',
                      (tree / 'MAINTAINERS').read_text())
        self.assertEqual(contents(self.linux), before)
        self.assertEqual(contents(Path(self.make('source', 'STOCK=1'))),
                         before)

    def test_only_changed_files_get_a_new_time(self) -> None:
        tree = Path(self.make('source'))
        before = {path: path.stat().st_mtime_ns for path in tree.rglob('*.c')}
        write_files(self.checkout, {'kernel/unwind/walk.c': 'run\n'})
        self.make('source')
        self.assertEqual([path.name for path, time in before.items()
                          if path.stat().st_mtime_ns != time], ['walk.c'])

    def test_dropped_patches_leave_nothing(self) -> None:
        tree = Path(self.make('source'))
        write_files(self.checkout, {'patches/7.3/series': '[engine]\n'})
        shutil.rmtree(self.checkout / 'kernel')
        (self.checkout / 'Kconfig').unlink()
        self.make('source')
        self.assertEqual((tree / 'kernel/events/core.c').read_text(), LINES)
        self.assertFalse((tree / 'kernel/unwind').exists())

    def test_tarball(self) -> None:
        with tarfile.open(self.top / 'linux.tar.gz', 'w:gz') as archive:
            archive.add(self.linux, 'linux-7.3.1')
        tree = Path(self.make('source', f'LINUX={self.top}/linux.tar.gz'))
        self.assertTrue((tree / 'kernel/unwind/walk.c').exists())

    def test_version_is_detected(self) -> None:
        write_files(self.linux, {'Makefile': OLDER})
        self.refuses('is Linux 6.12.1; .* 7.3 only', 'source')
        write_files(self.checkout, {'patches/6.12/series': '[engine]\n'})
        tree = Path(self.make('source'))
        self.assertEqual((tree / 'kernel/events/core.c').read_text(), LINES)
        self.refuses('not 7.3', 'source', 'LINUX_VERSION=7.3')

    def test_older_version_inherits_and_adapts(self) -> None:
        write_files(self.linux, {'Makefile': OLDER})
        write_files(self.checkout, {
            'patches/6.12/series': '[engine]\nfix.patch\nfeature.patch\n',
            'patches/6.12/feature.patch':
                'Backport: Why.\n---\nDrop: MAINTAINERS\n\n'
                + FIX.partition('---\n')[2].replace('events/core', 'other')})
        files = contents(Path(self.make('source')))
        for name in ('kernel/events/core.c', 'kernel/other.c'):
            self.assertIn(b'line ten', files[name])
        self.assertIn('kernel/unwind/walk.c', files)
        self.assertNotIn(b'STACKS', files['MAINTAINERS'])
        tree = Path(self.make('tree'))
        self.git(tree, 'reset', '-q', '--hard', 'HEAD^')
        self.commit(tree, {'kernel/other.c': 'old\n'}, '--amend', '--no-edit')
        self.make('refresh')
        self.assertEqual(self.read('patches/7.3/fix.patch'), FIX)
        self.assertIn('+old', self.read('patches/6.12/fix.patch'))
        self.assertEqual(self.read('kernel/unwind/walk.c'), 'walk\n')

    def test_patch_that_does_not_apply(self) -> None:
        write_files(self.linux, {'kernel/events/core.c': 'other\n'})
        self.refuses('fix.patch does not apply: .*kernel/events/core.c',
                     'source')

    def test_bad_variables(self) -> None:
        for message, variable in (
                ('TARGET: unknown "vax"', 'TARGET=vax'),
                ('VARIANT: unknown', 'VARIANT=nope'),
                ('STOCK must be 0 or 1', 'STOCK=yes'),
                ('not a Linux source tree', f'LINUX={self.top}'),
                ('not a tarball', f'LINUX={self.checkout}/Kconfig'),
                ('Kbuild cannot build under', f'CACHE={self.top}/a b')):
            self.refuses(message, 'builddir', variable)
        self.assertEqual(list(self.top.glob('.cache/*/linux/tar-*')), [])

    def test_variables_arrive_as_typed(self) -> None:
        self.refuses(r'''"a\$b \$\(shell touch x\) 'c' "d" #e"''', 'builddir',
                     'TARGET=a$b $(shell touch x) \'c\' "d" #e')

    def test_dist_works_elsewhere(self) -> None:
        with tarfile.open(self.make('dist')) as archive:
            archive.extractall(self.top)
        self.checkout = self.top / 'perf-unwind'
        self.assertTrue(
            Path(self.make('source'), 'kernel/unwind/walk.c').exists())
