# SPDX-License-Identifier: GPL-2.0
"""The results file."""

import tempfile
import unittest
from pathlib import Path
from unittest import mock

from lab.core import cache, figures, process
from lab.core.errors import LabError
from lab.core.figures import Table
from lab.series import cover

HEADS = ['row', 'exact', 'no truth']


class ResultsFile(unittest.TestCase):
    def setUp(self):
        directory = self.enterContext(tempfile.TemporaryDirectory())
        self.path = Path(directory, 'results.txt')
        self.path.touch()
        figures.merge(self.path, 'a b', Table(
            HEADS, {'xz': ['99', '1'], 'kernel slab': ['100', '0']}), 'first')

    def test_a_run_replaces_only_its_own_rows(self):
        figures.merge(self.path, 'a b', Table(HEADS, {'xz': ['5', '-']}), 'b')
        figures.merge(self.path, 'c', Table(HEADS, {'xz': ['7', '8']}), 'c')
        tables = figures.read(self.path)
        self.assertEqual(tables['a b'].rows, {
            'xz': ['5', '-', 'b'], 'kernel slab': ['100', '0', 'first']})
        self.assertEqual(tables['c'].rows, {'xz': ['7', '8', 'c']})

    def test_a_part_has_the_rows_and_columns_asked_for(self):
        table = figures.read(self.path)['a b']
        self.assertEqual(str(table.part(['xz'], ['no truth', 'commit'])),
                         'row  no truth  commit\nxz          1   first')
        with self.assertRaisesRegex(LabError, 'unknown "perl"'):
            table.part(['perl'], ['exact'])

    def test_a_damaged_row_is_an_error(self):
        self.path.write_text(self.path.read_text().replace('99', '  '))
        with self.assertRaisesRegex(LabError, 'lacks a cell'):
            figures.read(self.path)

    def test_new_results_alone_do_not_mark_the_commit(self):
        top = self.path.parent
        self.enterContext(mock.patch.object(cache, 'CHECKOUT', top))
        cache.update(top / figures.NAME, b'old')
        for words in (['init'], ['add', '.'], ['commit', '-m', 'first']):
            process.output(['git', '-c', 'user.name=a', '-c', 'user.email=a',
                            '-c', 'commit.gpgsign=false', *words], cwd=top)
        cache.update(top / figures.NAME, b'new')
        self.assertRegex(figures.commit(), '^[0-9a-f]{7}$')
        cache.update(self.path, b'a change')
        self.assertRegex(figures.commit(), r'^[0-9a-f]{7}\+$')


class Letters(unittest.TestCase):
    def test_a_letter_quotes_the_results_file(self):
        cells = figures.read()['slowdown mipsel'].rows['router']
        quoted = [line.split() for line
                  in cover.read('7.3', 'mips').text.splitlines()]
        self.assertIn(['router', *cells[2:]], quoted)
