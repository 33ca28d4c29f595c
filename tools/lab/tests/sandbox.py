# SPDX-License-Identifier: GPL-2.0
"""A throwaway checkout, with two patches for a kernel of five files."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from lab.core import apt, cache

LINES = ''.join(f'line {number}\n' for number in range(1, 31))
KERNEL = {
    'Makefile': 'VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = 1\n',
    'MAINTAINERS': 'Intro\n\nSTABLE\nF:\ta\n\nSTYLE\nF:\tb\n\n'
                   'THE REST\nF:\t*\n',
    'kernel/events/core.c': LINES,
    'kernel/other.c': LINES,
    'scripts/get_maintainer.pl':
        'print "A <a\\@example.org>\\n";\n'
        'print "list\\@example.org\\n" unless grep(/--nol/, @ARGV);\n',
}
OLDER = 'VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 1\n'
# Not from git: its line numbers are off and it has less context than git's.
FIX = '''Subject: core: Fix line 10

Why.

Assisted-by: LLM
---
diff --git a/kernel/events/core.c b/kernel/events/core.c
--- a/kernel/events/core.c
+++ b/kernel/events/core.c
@@ -7,3 +7,3 @@
 line 9
-line 10
+line ten
 line 11
'''
FEATURE = '''Subject: unwind: Add a walker

Assisted-by: LLM
---
New: kernel/unwind/walk.c
New: kernel/unwind/Kconfig
New: MAINTAINERS
'''
PROJECT = {
    'patches/7.3/series': '# Note\n[security]\nfix.patch\n\n'
                          '[engine]\nfeature.patch\n',
    'patches/7.3/fix.patch': FIX,
    'patches/7.3/feature.patch': FEATURE,
    'patches/7.3/cover-security.txt': 'Subject: Fixes\n\nAbout them.\n',
    'patches/7.3/cover-engine.txt': 'Subject: Engine\n\nInclude: limits\n',
    'patches/7.3/limits.txt': 'No hardware.\n',
    'kernel/unwind/walk.c': 'walk\n',
    'Kconfig': 'config UNWIND_CODE\n',
    'MAINTAINERS': 'STACKS\nF:\tkernel/unwind/\n',
}


def write_files(top: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)


def contents(top: Path) -> dict[str, bytes]:
    return {str(path.relative_to(top)): path.read_bytes()
            for path in top.rglob('*')
            if path.is_file() and '.git' not in path.parts}


class Sandbox(unittest.TestCase):
    def setUp(self) -> None:
        # Commands in the sandbox may not install what they need.
        apt.install(['git', 'rsync', 'xz-utils'])
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkout = self.top / 'checkout'
        self.linux = self.top / "my 'linux' $tree"
        write_files(self.linux, KERNEL)
        write_files(self.checkout, PROJECT)
        shutil.copy(cache.CHECKOUT / 'Makefile', self.checkout)
        shutil.copytree(cache.LAB, self.checkout / 'tools' / 'lab')
        (self.top / '.gitconfig').write_text(
            '[user]\nname = Some One\nemail = one@example.org\n')
        self.env = {'PATH': os.environ['PATH'], 'HOME': str(self.top),
                    'PYTHONDONTWRITEBYTECODE': '1', 'NO_INSTALL': '1'}

    def _make(self, arguments: tuple[str, ...],
              ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ['make', '-s', f'LINUX={self.linux}', *arguments], text=True,
            cwd=self.checkout, env=self.env, capture_output=True)

    def make(self, *arguments: str) -> str:
        done = self._make(arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def notes(self, *arguments: str) -> str:
        done = self._make(arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return '\n'.join(line for line in done.stderr.splitlines()
                         if line.startswith('note: '))

    def refuses(self, message: str, *arguments: str) -> None:
        """The command fails with one line, and the checkout is as it was."""
        before = contents(self.checkout)
        done = self._make(arguments)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr,
                         f'(?m)^error: .*{message}.*\nmake.*Error 1\n\\Z')
        self.assertEqual(contents(self.checkout), before)

    def git(self, where: Path, *arguments: str) -> str:
        done = subprocess.run(['git', *arguments], cwd=where, env=self.env,
                              text=True, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def commit(self, where: Path, files: dict[str, str], *how: str) -> None:
        write_files(where, files)
        self.git(where, 'add', '-A')
        self.git(where, 'commit', '-q', *how)

    def put_linux_in_git(self) -> None:
        self.git(self.linux, 'init', '-q')
        self.commit(self.linux, {}, '-m', 'Linux')

    def read(self, name: str) -> str:
        return (self.checkout / name).read_text()
