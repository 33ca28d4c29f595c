# SPDX-License-Identifier: GPL-2.0
"""The series on a tree that differs from the one it was written for."""

import unittest
from pathlib import Path

from lab.core.errors import LabError
from lab.series import hunks
from lab.series.placement import Text

from .sandbox import FIX, LINES, Sandbox, contents, write_files

CORE = 'kernel/events/core.c'


def function(name: str, *statements: str) -> str:
    body = ''.join(f'\t{each}();\n' for each in statements)
    return f'int {name}(void)\n{{\n{body}}}\n\n'


class Placement(unittest.TestCase):
    # Written for function('work', 'aa', 'bb', 'cc', 'dd').
    ADD = ('@@ -3,4 +3,5 @@ int work(void)\n'
           ' \taa();\n \tbb();\n+\tours();\n \tcc();\n \tdd();\n')
    REMOVE = ADD.replace('\n+', '\n-')
    INCLUDE = ('@@ -1,2 +1,3 @@\n'
               ' #include <aa.h>\n+#include <ours.h>\n #include <bb.h>\n')

    def place(self, diff: str, text: str, path: str = 'a.c') -> str:
        hunk, = hunks.parse(diff)
        found = Text(path, hunks.split_lines(text), [hunk]).place(hunk)
        return 'none' if not found else (
            f'{"done" if found.done else "at"} {found.line + 1}'
            + ' loosely' * (not found.exact))

    def test_moved(self) -> None:
        text = '\f\n' * 100 + function('work', 'aa', 'bb', 'cc', 'dd')
        self.assertEqual(self.place(self.ADD, text), 'at 105')

    def test_outer_context_has_changed(self) -> None:
        text = function('work', 'xx', 'bb', 'cc', 'yy')
        self.assertEqual(self.place(self.ADD, text), 'at 5 loosely')

    def test_a_statement_has_come_in_at_the_place(self) -> None:
        text = function('work', 'aa', 'bb', 'lock', 'cc', 'dd')
        self.assertEqual(self.place(self.ADD, text), 'none')

    def test_a_list_has_grown_at_the_place(self) -> None:
        text = '#include <aa.h>\n#include <ab.h>\n#include <bb.h>\n'
        self.assertEqual(self.place(self.INCLUDE, text), 'at 2 loosely')
        self.assertEqual(self.place(self.INCLUDE, text, 'a.S'), 'none')

    def test_a_twin_in_another_function(self) -> None:
        twin = function('twin', 'aa', 'bb', 'cc', 'dd')
        self.assertEqual(self.place(
            self.ADD, twin + function('work', 'aa', 'bb', 'cc', 'dd')),
            'at 13')
        self.assertEqual(self.place(self.ADD, twin + function('work', 'xx')),
                         'none')

    def test_twins_in_one_function(self) -> None:
        twice = ('aa', 'bb', 'cc', 'dd') * 2
        self.assertEqual(self.place(self.ADD, function('work', *twice)),
                         'at 5')
        for statements in (('xx', *twice), ('xx', 'bb', 'cc') * 2):
            self.assertEqual(
                self.place(self.ADD, function('work', *statements)), 'none')

    def test_already_there(self) -> None:
        self.assertEqual(self.place(
            self.ADD, function('work', 'xx', 'bb', 'ours', 'cc')),
            'done 5 loosely')
        self.assertEqual(self.place(
            self.INCLUDE, '#include <aa.h>\n#include <ours.h>\n'),
            'done 2 loosely')
        self.assertEqual(self.place(
            self.REMOVE, function('work', 'aa', 'bb', 'cc', 'dd')), 'done 5')

    def test_lines_that_changed_do_not_pass_for_removed(self) -> None:
        text = function('work', 'aa', 'bb', 'theirs', 'cc', 'dd')
        self.assertEqual(self.place(self.REMOVE, text), 'none')

    def test_last_line_without_an_end(self) -> None:
        hunk, = hunks.parse(f'@@ -1 +1 @@\n-old{hunks.NO_NEWLINE}+new\n')
        self.assertEqual((hunk.old, hunk.new), (('old',), ('new\n',)))
        self.assertEqual(hunks.parse(hunks.without_context([hunk])), [hunk])

    def test_damaged_hunk(self) -> None:
        with self.assertRaisesRegex(LabError, 'damaged'):
            hunks.parse('@@ -1 +1 @@\n-old\nnew\n')


class PointReleases(Sandbox):
    def release(self, *edits: str) -> None:
        text = LINES
        for old, new in zip(edits[::2], edits[1::2]):
            text = text.replace(f'{old}\n', f'{new}\n')
        write_files(self.linux, {CORE: text})

    def test_a_fix_that_the_tree_has_is_left_out(self) -> None:
        self.release('line 10', 'line ten')
        for command in ('source', 'series', 'export', 'tree', 'apply'):
            self.assertIn('note: fix.patch is left out: the tree already has',
                          self.notes(command))
        self.assertEqual(len([*self.checkout.glob('out/*/**/*.patch')]), 2)
        self.make('unapply')
        self.assertIn('line ten', (self.linux / CORE).read_text())

    def test_two_fixes_to_one_line(self) -> None:
        write_files(self.checkout, {
            'patches/7.3/series': '[engine]\nfix.patch\nagain.patch\n'
                                  'feature.patch\n',
            'patches/7.3/again.patch': FIX.replace(
                '-line 10\n+line ten', '-line ten\n+line 10')})
        # The second undoes the first, so a pristine tree seems to have it.
        self.assertEqual(self.notes('source'), '')
        write_files(self.checkout, {'patches/7.3/again.patch': FIX.replace(
            '-line 10\n+line ten', '-line ten\n+line X')})
        self.release('line 10', 'line X')
        self.assertEqual(self.notes('apply').count('left out'), 2)

    def test_changed_context_is_told_of(self) -> None:
        self.release('line 1', 'new\n' * 50 + 'line 1', 'line 11', 'other')
        self.assertEqual(self.notes('apply'), 'note: fix.patch: placed by '
                         f'part of its context at {CORE}:60')
        self.assertIn('line 9\nline ten\nother\n',
                      (self.linux / CORE).read_text())

    def test_alternative_is_chosen_by_the_text(self) -> None:
        write_files(self.checkout, {
            'patches/alternatives/fix.patch':
                f'Instead: {CORE}: line ten\nWhy: it is Roman here\n'
                '@@ -9,2 +9,2 @@\n line 9\n-line X\n=\n'})
        self.assertEqual(self.notes('source'), '')
        self.release('line 10', 'line X')
        self.assertIn(f'adapted for {CORE}: it is Roman', self.notes('apply'))
        self.assertEqual((self.linux / CORE).read_text(),
                         LINES.replace('line 10', 'line ten'))

    def test_conflict_changes_nothing_and_says_how_to_go_on(self) -> None:
        self.release('line 10', 'theirs')
        before = contents(self.linux)
        commands = ('source', 'series', 'export', 'tree', 'apply')
        for command in commands:
            self.refuses(f'fix.patch does not apply: {CORE} .*SKIP=fix.patch',
                         command)
        self.assertEqual(contents(self.linux), before)
        self.refuses('no patch is called fx.patch; the nearest is fix.patch',
                     'apply', 'SKIP=fx')
        for command in commands:
            self.make(command, 'SKIP=fix.patch')
        self.assertEqual(contents(self.linux)[CORE], before[CORE])
        self.assertIn('kernel/unwind/walk.c', contents(self.linux))

    def test_the_engine_is_not_offered_for_skipping(self) -> None:
        write_files(self.linux, {'kernel/unwind/walk.c': 'theirs\n'})
        self.refuses('Adapt it in patches/alternatives/feature.patch', 'apply')

    def test_tree_that_has_the_series(self) -> None:
        self.make('apply')
        self.assertEqual(self.notes('source'),
                         'note: the tree already has the series')
        self.refuses('already has the series; give one without', 'export')
        write_files(self.checkout, {'kernel/unwind/walk.c': 'newer\n'})
        self.refuses('another version .* "make unapply"', 'source')

    def test_version_that_borrows_a_list(self) -> None:
        write_files(self.linux, {
            'Makefile': 'VERSION = 6\nPATCHLEVEL = 18\nSUBLEVEL = 9\n'})
        write_files(self.checkout, {
            'patches/6.18/series': 'Like: 7.3\nDrop: fix.patch\n'})
        files = contents(Path(self.make('source')))
        self.assertEqual(files[CORE].decode(), LINES)
        self.assertIn('kernel/unwind/walk.c', files)
        self.refuses('Debian has no Linux 6.18', 'source', 'LINUX=',
                     'LINUX_VERSION=6.18')
        tree = Path(self.make('tree'))
        self.commit(tree, {'kernel/other.c': 'mine\n'}, '-m', 'Mine')
        self.make('refresh')
        self.assertRegex(self.read('patches/6.18/series'),
                         r'\[engine]\nfeature.patch\nmine.patch\n$')
