# SPDX-License-Identifier: GPL-2.0
"""The series as mails, a directory for each set.  Nothing is ever sent."""

import contextlib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterator, Sequence

from . import cache, git, overlay, patch, process, source
from .errors import LabError
from .linux import Linux
from .patch import Patch

# Not .patch, which "git am" would stop at.
COVER_SUFFIX = '.txt'
SECURITY = 'security'
SECURITY_NOTE = '''\
[ To the sender: these fixes may be for vulnerabilities.  Read
  Documentation/process/security-bugs.rst, check the recipients, and delete
  this note before sending.  No public list is addressed. ]
'''


@dataclass(frozen=True)
class Commits:
    """The series in a repository that has only the files it touches."""
    repository: git.Repository
    hashes: list[str]

    def mail(self, index: int) -> str:
        return self.repository('format-patch', '-1', '--stdout',
                               '--zero-commit', '--no-signature',
                               self.hashes[index])


@contextlib.contextmanager
def commits(linux: Linux, patches: Sequence[Patch], author: str,
            ) -> Iterator[Commits]:
    with cache.scratch() as scratch:
        repository = git.create(scratch)
        base = repository.commit_files(linux.path, overlay.touched(patches))
        yield Commits(repository, repository.commit_series(
            base, linux.path, patches, author))


def export(linux: Linux, into: Path, *, revision: int, sign_off: bool) -> None:
    author = git.Repository(cache.CHECKOUT).require_identity()
    name, _, address = author.partition('>')[0].partition(' <')
    patches = patch.load(linux.version)
    if sign_off:
        patches = [replace(each, message=f'{each.message}\n'
                           f'Signed-off-by: {name} <{address}>')
                   for each in patches]
    options = ['-c', f'user.name={name}', '-c', f'user.email={address}',
               'format-patch', '-q', '--cover-letter', '--numbered',
               '--zero-commit', '--no-signature', '--no-signoff', '--no-base',
               '--suffix=.patch', '--no-to', '--no-cc',
               *([f'-v{revision}'] if revision > 1 else [])]
    tree = source.patched(linux)
    with commits(linux, patches, author) as made:
        for number, group in enumerate(
                dict.fromkeys(each.group for each in patches), 1):
            process.say(f'Writing the set {group}')
            members = [index for index, each in enumerate(patches)
                       if each.group == group]
            directory = into / f'{number:02}-{group}'
            made.repository(
                *options,
                *_recipients(tree, group, [patches[at] for at in members]),
                '-o', directory, f'-{len(members)}', made.hashes[members[-1]])
            _fill_cover(directory, linux, group)
    (into / 'series').write_text(''.join(
        f'{path.relative_to(into)}\n'
        for path in sorted(into.glob('*/*.patch'))))


def _recipients(tree: Path, group: str, patches: list[Patch]) -> list[str]:
    # New files go by name only: searching them for keywords takes minutes.
    mails = ''.join(
        each.text() + ''.join(f'diff --git a/{path} b/{path}\n'
                              for path in each.new_files) for each in patches)

    def ask(*options: str) -> list[str]:
        return process.output(
            ['perl', 'scripts/get_maintainer.pl', '--nogit',
             '--nogit-fallback', '--norolestats', *options],
            cwd=tree, stdin=mails).splitlines()

    to = ask('--nol', '--nor')
    copied = [] if group == SECURITY else [
        each for each in ask() if each not in to]
    # With no maintainer, the lists are the addressees.
    to, copied = (to, copied) if to else (copied, [])
    return [*(f'--to={each}' for each in to),
            *(f'--cc={each}' for each in copied)]


def cover_text(version: str, group: str) -> tuple[str, str]:
    """A set's subject and text.  "Include: name" lines share passages."""
    def read(name: str) -> str:
        path = patch.inherited(version, f'{name}.txt')
        if not path.is_file():
            raise LabError(f'the cover letter needs {path}, which is missing')
        return re.sub(r'^Include: ([\w-]+)$', lambda found: read(found[1]),
                      path.read_text().strip(), flags=re.M)

    subject, _, text = read(f'cover-{group}').partition('\n')
    return subject.removeprefix('Subject: '), text.strip()


def _fill_cover(directory: Path, linux: Linux, group: str) -> None:
    subject, text = cover_text(linux.version, group)
    if group == SECURITY:
        text = f'{SECURITY_NOTE}\n{text}'
    base = f'This set is based on Linux {linux.release}.'
    if linux.version != patch.NEWEST:
        base += (f'  It is a backport: the text above\ndescribes the set for '
                 f'{patch.NEWEST}, and its figures were measured there.')
    template = min(directory.iterdir())
    letter = template.read_text().replace('*** SUBJECT HERE ***', subject)
    template.unlink()
    template.with_suffix(COVER_SUFFIX).write_text(letter.replace(
        '*** BLURB HERE ***', f'{text}\n\n{base}'))
