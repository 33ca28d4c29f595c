# SPDX-License-Identifier: GPL-2.0
"""Git repositories, and turning patches into commits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.series import overlay
from lab.series.patch import Patch

# Where git must have an author, and no person is meant.
NO_NAME = 'lab <lab@localhost>'
NOBODY = f'{NO_NAME} 0 +0000'
UNFINISHED = {'rebase-merge': 'rebase', 'rebase-apply': 'rebase or git am',
              'MERGE_HEAD': 'merge', 'CHERRY_PICK_HEAD': 'cherry-pick',
              'REVERT_HEAD': 'revert', 'BISECT_LOG': 'bisection'}


@dataclass(frozen=True)
class Repository:
    path: Path

    def __call__(self, *arguments: str | Path, stdin: str = '') -> str:
        return process.output(['git', *arguments], cwd=self.path, stdin=stdin,
                              env=process.git_environment())

    def resolve(self, name: str) -> str:
        """An object's hash, or '' if there is none."""
        return process.attempt(['git', 'rev-parse', '-q', '--verify', name],
                               cwd=self.path).stdout.strip()

    def read(self, commit: str, path: str) -> bytes:
        return process.encode(self('cat-file', 'blob', f'{commit}:{path}'))

    def diff(self, old: str, new: str) -> str:
        return self('diff-tree', '-p', '--binary', '--no-renames', old, new)

    def private_path(self, name: str) -> Path:
        return self.path / self('rev-parse', '--git-path', name).strip()

    def identity(self) -> str:
        """The user's name, address and the time; '' if not configured."""
        return process.attempt(
            ['git', '-c', 'user.useConfigOnly=true', 'var',
             'GIT_AUTHOR_IDENT'], cwd=self.path,
            env=process.git_environment()).stdout.strip()

    def require_identity(self) -> str:
        apt.install(['git'])
        if not (identity := self.identity()):
            raise LabError('git does not know who you are; set user.name and '
                           'user.email with "git config"')
        return identity

    def require_settled(self, untracked: bool = True) -> None:
        """Refuse a tree that holds work which is in no commit."""
        for name, operation in UNFINISHED.items():
            if self.private_path(name).exists():
                raise LabError(f'{self.path} is in the middle of a '
                               f'{operation}; finish or abort it first')
        changes = self('status', '--porcelain',
                       '-unormal' if untracked else '-uno').splitlines()
        if changes:
            raise LabError(f'{self.path} has uncommitted changes '
                           f'({changes[0][3:]}); commit or stash them first')

    def commit_series(self, base: str, source: Path, patches: Sequence[Patch],
                      author: str) -> list[str]:
        """A commit for each patch, on no branch.

        source has base's files, and the patches have been fitted to it.
        """
        stream = []
        with cache.scratch() as stage:
            overlay.copy_files(overlay.touched(patches), source, stage)
            for patch in patches:
                overlay.apply(patch, stage)
                stream.append(_commit(f'{patch.message}\n', author, stage,
                                      overlay.touched([patch])))
        return self._import(base, stream)

    def commit_files(self, source: Path, paths: Sequence[str]) -> str:
        """A first commit that holds those of the files that exist."""
        return self._import('', [_commit('base\n', NOBODY, source, paths)])[0]

    def _import(self, base: str, commits: list[bytes]) -> list[str]:
        ref = b'refs/lab/import'
        stream = b'reset %s\n' % ref
        if base:
            stream += b'from %s\n' % base.encode()
        for commit in commits:
            stream += b'commit %s\nmark :1\n%sget-mark :1\n' % (ref, commit)
        hashes = self('fast-import', '--quiet', '--force',
                      stdin=process.decode(stream)).split()
        self('update-ref', '-d', ref.decode())
        return hashes


def create(path: Path) -> Repository:
    apt.install(['git'])
    process.output(['git', 'init', '-q', '-b', 'series', path])
    return Repository(path)


def _commit(message: str, author: str, tree: Path, paths: Sequence[str],
            ) -> bytes:
    def data(content: bytes) -> bytes:
        return b'data %d\n%s\n' % (len(content), content)

    text = (process.encode(f'committer {author}\n')
            + data(process.encode(message)))
    for path in paths:
        if (tree / path).is_file():
            mode = 755 if cache.is_executable(tree / path) else 644
            text += process.encode(f'M {mode} inline {path}\n')
            text += data((tree / path).read_bytes())
        else:
            text += process.encode(f'D {path}\n')
    return text + b'\n'
