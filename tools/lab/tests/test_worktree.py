# SPDX-License-Identifier: GPL-2.0
"""The work tree, and that writing it back never loses work."""

from pathlib import Path

from .sandbox import FIX, LINES, Sandbox, contents, write_files


class Worktree(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.tree = Path(self.make('tree'))

    def test_round_trip_changes_nothing(self) -> None:
        before = contents(self.checkout)
        self.assertEqual(self.git(self.tree, 'log', '--format=%s').split('\n'),
                         ['unwind: Add a walker', 'core: Fix line 10',
                          'Linux 7.3.1'])
        self.commit(self.tree, {}, '--amend', '--no-edit', '--date=@1 +0000')
        self.make('refresh')
        self.assertEqual(contents(self.checkout), before)

    def test_edits_come_back(self) -> None:
        self.commit(self.tree, {'kernel/unwind/walk.c': 'run\n',
                                'kernel/unwind/Kconfig': 'config B\n'},
                    '--amend', '--no-edit')
        self.commit(self.tree, {'kernel/other.c': LINES + 'more\n',
                                'arch/new.c': 'new\n'}, '-m', 'Do: more')
        self.make('refresh')
        self.assertEqual(self.read('kernel/unwind/walk.c'), 'run\n')
        self.assertEqual(self.read('Kconfig'), 'config B\n')
        self.assertEqual(self.read('patches/7.3/fix.patch'), FIX)
        self.assertRegex(self.read('patches/7.3/series'),
                         '^# Note\n(?s:.*)feature.patch\ndo-more.patch\n$')
        self.assertRegex(self.read('patches/7.3/do-more.patch'),
                         '---\nNew: arch/new.c\n\ndiff .*\n--- a/kernel/other')
        edited = contents(self.tree)
        self.make('tree')
        self.assertEqual(contents(self.tree), edited)

    def test_dropped_commit_takes_its_files(self) -> None:
        self.git(self.tree, 'reset', '-q', '--hard', 'HEAD^')
        self.refuses('differs from the checkout', 'tree')
        self.make('refresh')
        self.assertFalse((self.checkout / 'kernel/unwind/walk.c').exists())
        self.assertNotIn('feature', self.read('patches/7.3/series'))

    def test_dirty_or_unfinished_tree_is_refused(self) -> None:
        write_files(self.tree, {'kernel/draft.c': 'draft\n'})
        for command in ('refresh', 'tree'):
            self.refuses('uncommitted changes .kernel/draft.c', command)
        (self.tree / 'kernel/draft.c').unlink()
        self.git(self.tree, '-c', 'sequence.editor=sed -i s/^pick/edit/',
                 'rebase', '-i', 'HEAD^')
        self.refuses('middle of a rebase', 'refresh')

    def test_unsaved_commits_are_kept(self) -> None:
        self.commit(self.tree, {'kernel/other.c': 'mine\n'}, '-m', 'Mine')
        self.refuses('differs from the checkout', 'tree')
        self.make('clean')
        self.assertEqual((self.tree / 'kernel/other.c').read_text(), 'mine\n')

    def test_changes_on_both_sides(self) -> None:
        write_files(self.checkout, {'Kconfig': 'config HERE\n'})
        self.commit(self.tree, {'kernel/unwind/walk.c': 'run\n'},
                    '--amend', '--no-edit')
        self.make('refresh')
        self.assertEqual(self.read('Kconfig'), 'config HERE\n')
        self.commit(self.tree, {'kernel/unwind/Kconfig': 'config THERE\n',
                                'arch/new.c': 'new\n'}, '--amend', '--no-edit')
        self.refuses('Kconfig changed both here and in the tree', 'refresh')
