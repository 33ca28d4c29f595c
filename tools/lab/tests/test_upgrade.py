# SPDX-License-Identifier: GPL-2.0
"""Trees that an earlier version of the project changed."""

from .sandbox import LINES, Sandbox, contents, write_files

# The form in which "make apply" has always left its record.
RECORD = '''\
diff --git a/kernel/other.c b/kernel/other.c
index ac9837c..e3ba5f0 100644
--- a/kernel/other.c
+++ b/kernel/other.c
@@ -28,3 +28,4 @@ line 27
 line 28
 line 29
 line 30
+old hook
''' + ''.join(f'''\
diff --git a/kernel/unwind/{name} b/kernel/unwind/{name}
new file mode 100644
index 0000000..3367afd
--- /dev/null
+++ b/kernel/unwind/{name}
@@ -0,0 +1 @@
+old
''' for name in ('Kconfig', 'gone.c', 'walk.c'))
OLD_SERIES = {
    'kernel/other.c': LINES + 'old hook\n', 'kernel/unwind/Kconfig': 'old\n',
    'kernel/unwind/gone.c': 'old\n', 'kernel/unwind/walk.c': 'old\n'}


class Plain(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.prepare()
        self.pristine = contents(self.linux)
        self.make('apply')
        self.current = contents(self.linux)
        self.make('unapply')
        self.apply_old_series()

    def prepare(self) -> None:
        pass

    def apply_old_series(self) -> None:
        write_files(self.linux, {**OLD_SERIES, '.perf-unwind.diff': RECORD})

    def test_taken_back(self) -> None:
        self.make('unapply')
        self.assertEqual(contents(self.linux), self.pristine)

    def test_upgraded(self) -> None:
        self.assertIn('in place of the earlier ones', self.make('apply'))
        self.assertEqual(contents(self.linux), self.current)
        self.make('unapply')
        self.assertEqual(contents(self.linux), self.pristine)

    def test_failed_upgrade_keeps_the_old_series(self) -> None:
        write_files(self.checkout, {'patches/7.3/fix.patch': self.read(
            'patches/7.3/fix.patch').replace('-line 10', '-line X')})
        before = contents(self.linux)
        self.refuses('fix.patch does not apply', 'apply')
        self.assertEqual(contents(self.linux), before)

    def test_edit_to_the_old_series_is_kept(self) -> None:
        write_files(self.linux, {'kernel/unwind/gone.c': 'mine\n'})
        before = contents(self.linux)
        self.refuses('edited since .*gone.c', 'apply')
        self.assertEqual(contents(self.linux), before)


class InGit(Plain):
    def prepare(self) -> None:
        self.put_linux_in_git()

    def apply_old_series(self) -> None:
        self.commit(self.linux, OLD_SERIES, '-m', 'The old series')
        self.git(self.linux, 'update-ref', 'refs/perf-unwind/before', '@^')
        self.git(self.linux, 'update-ref', 'refs/perf-unwind/after', '@')

    def test_old_commits_are_replaced(self) -> None:
        self.make('apply')
        self.assertEqual(self.git(self.linux, 'log', '--format=%s'),
                         'unwind: Add a walker\ncore: Fix line 10\nLinux')

    def test_later_commits_are_kept(self) -> None:
        self.commit(self.linux, {'mine.c': 'mine\n'}, '-m', 'Mine')
        revert = 'revert refs/perf-unwind/before..refs/perf-unwind/after'
        self.refuses(f'has moved on .*"git {revert}"', 'apply')
        self.git(self.linux, *revert.split(), '--no-edit')
        self.make('apply')
        self.assertEqual(contents(self.linux),
                         {**self.current, 'mine.c': b'mine\n'})
