# SPDX-License-Identifier: GPL-2.0
"""Sphinx builds of our pages, with any warning a failure."""

import shutil
from pathlib import Path
from typing import Iterator

from lab.checks.tally import Case, judge
from lab.core import apt, cache, process
from lab.series import overlay, source
from lab.series.linux import Linux

PACKAGES = ('python3-sphinx', 'python3-yaml')
# Debian's, whatever other Python comes first on PATH.
SYSTEM_PATH = {'PATH': '/usr/bin:/bin'}


def cases(linux: Linux) -> Iterator[Case]:
    apt.install(PACKAGES)
    yield _kernel_pages(linux)
    yield _manual()


def _kernel_pages(linux: Linux) -> Case:
    """By the kernel's own rules and extensions."""
    directories = sorted({
        str(Path(path).parent.relative_to('Documentation'))
        for path in overlay.files() if path.endswith('/index.rst')})
    if not directories:
        return judge('Sphinx: kernel pages', 'we have no index.rst')
    with source.patched_and_locked(linux) as tree, cache.scratch() as out:
        log = process.step(
            'Building the kernel pages',
            ['make', '-C', tree, f'O={out}', 'htmldocs',
             f'SPHINXDIRS={" ".join(directories)}'],
            cache.private() / 'logs' / 'htmldocs.log', env=SYSTEM_PATH)
    return judge('Sphinx: kernel pages', '\n'.join(
        line for line in log.splitlines()
        if any(name in line for name in directories)
        and ('WARNING' in line or 'ERROR' in line)))


def _manual() -> Case:
    """All our pages together, so that links between them are checked."""
    with cache.scratch() as scratch:
        pages = scratch / 'pages'
        shutil.copytree(cache.CHECKOUT / 'Documentation', pages)
        # Only the kernel's build has this directive, and has checked it.
        for page in pages.rglob('*.rst'):
            page.write_text(page.read_text().replace('.. kernel-doc::', '..'))
        (pages / 'index.rst').write_text(
            'Pages\n=====\n\n.. toctree::\n   :glob:\n\n   **/index\n')
        done = process.attempt(
            ['sphinx-build', '-q', '-C', '-W', '--keep-going', pages,
             scratch / 'html'], env=SYSTEM_PATH)
    return judge('Sphinx: manual', done.stderr)
