# SPDX-License-Identifier: GPL-2.0
"""Write the series as mails, to OUT or out/series."""

import shutil
from pathlib import Path

from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import linux, mail

STAMP = '.exported'


def main(settings: Settings) -> None:
    out = settings.path('OUT') or settings.out / 'series'
    revision = settings.number('REVISION', 1)
    with cache.lock(cache.private() / 'export'), cache.scratch() as scratch:
        _require_replaceable(out)
        mail.export(linux.choose(settings), scratch, revision=revision,
                    sign_off=settings.flag('SIGNOFF'))
        (scratch / STAMP).write_text(_fingerprint(scratch))
        out.mkdir(parents=True, exist_ok=True)
        for old in out.iterdir():
            if old.is_dir():
                shutil.rmtree(old)
        for new in scratch.iterdir():
            shutil.move(new, out / new.name)
    for private in out.glob(f'*-{mail.SECURITY}'):
        process.say(f'{private.name} may fix vulnerabilities: read the '
                    "kernel's Documentation/process/security-bugs.rst first")
    print(out)


def _fingerprint(directory: Path) -> str:
    return cache.digest([(str(path.relative_to(directory)), path.read_bytes())
                         for path in sorted(directory.rglob('*'))
                         if path.is_file() and path.name != STAMP])


def _require_replaceable(out: Path) -> None:
    """Only an earlier export that nobody has edited may be overwritten."""
    if not out.exists() or not any(out.iterdir()):
        return
    stamp = out / STAMP
    if not stamp.exists() or stamp.read_text() != _fingerprint(out):
        raise LabError(f'{out} holds files that "make series" did not write; '
                       'remove them or choose another OUT')
