# SPDX-License-Identifier: GPL-2.0
"""Variables that are mistyped, or name what is not there."""

import re
import subprocess

from lab.core import cache, variables

from .sandbox import Sandbox, write_files

READ = re.compile(
    r'''(?:settings|self|each|\))\.(?:get|words|some_of|flag|split|number|path
           |existing_path|directory)\(\s*'([A-Z_]+)'
        | environ(?:\.get\(|\[)'([A-Z_]+)'
    ''', re.X)


class Variables(Sandbox):
    def test_every_variable_that_is_read_is_known(self) -> None:
        read = {found[1] or found[2] for path in cache.LAB.rglob('*.py')
                if 'tests' not in path.relative_to(cache.LAB).parts
                for found in READ.finditer(path.read_text())}
        self.assertLess({'COVERAGE', 'NO_INSTALL', 'TARGET'}, read)
        self.assertEqual(self.notes('help', *(f'{name}=' for name in read)),
                         '')

    def test_mistyped_name(self) -> None:
        for typed, meant in (('TAGRET', 'TARGET'), ('target', 'TARGET'),
                             ('ARCHS', 'ARCHES'), ('SYSFS', 'SYMFS'),
                             ('OUTPUT', 'OUT')):
            self.refuses(f'no command reads {typed}; did you mean {meant}',
                         'source', f'{typed}=x')
        self.assertFalse((self.top / '.cache').exists())

    def test_others_variables_pass(self) -> None:
        self.env['TAGRET'] = 'only in the environment'
        self.assertEqual(self.notes(
            'help', '-j2', 'SHELL=/bin/sh', 'V=1', 'MAKEFLAGS=-s', 'TMPDIR=/',
            *(f'{name}=' for name in variables.OURS)), '')
        said = self.notes('help', 'ARCH=mips', 'W=1', 'KBUILD_OUTPUT=x')
        self.assertEqual(said.count('is not passed on to Kbuild'), 3)
        self.assertIn('use ARCHES', said)

    def test_under_another_makefile(self) -> None:
        write_files(self.top, {'Makefile': 'all:\n\t$(MAKE) -C checkout\n'})
        for variable, status in (('BR2_EXTERNAL=x', 0), ('TAGRET=x', 2)):
            self.assertEqual(subprocess.run(
                ['make', variable], cwd=self.top, env=self.env,
                capture_output=True).returncode, status)

    def test_missing_tarball(self) -> None:
        for command in ('source', 'series', 'export', 'apply', 'run'):
            self.refuses('LINUX: there is no file or directory .*/no.tar.xz',
                         command, 'LINUX=no.tar.xz')

    def test_rivals_that_cannot_run(self) -> None:
        for why, *given in (
                ('/Kconfig is not a program', 'SAMPLY=Kconfig'),
                ('SAMPLY needs TARGET=x86_64', 'SAMPLY=/bin/true'),
                ('router cannot run on ppc32', 'TARGET=ppc32'),
                ('PROGRAMS.*"gopher"', 'PROGRAMS=gopher')):
            self.refuses(why, 'rivals', *given)
        self.assertFalse((self.top / '.cache').exists())

    def test_out_that_is_a_file(self) -> None:
        for command in ('run', 'kmem', 'shell', 'exec', 'fuzz', 'dist',
                        'series', 'export'):
            self.refuses('OUT must be a directory, but .*/Kconfig is a file',
                         command, 'OUT=Kconfig')
        self.refuses('/Kconfig is a file', 'export', 'OUT=Kconfig/below')
        self.env['OUT'] = 'Kconfig'
        self.refuses('/Kconfig is a file', 'series')
        self.assertFalse((self.top / '.cache').exists())
