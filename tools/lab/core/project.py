# SPDX-License-Identifier: GPL-2.0
"""The project's own files, in a git checkout or an unpacked tarball."""

from pathlib import Path

from lab.core import cache, process

GENERATED = {'.git', '__pycache__', '.mypy_cache'}


def files(*, untracked: bool = True) -> list[Path]:
    """Paths relative to the checkout."""
    top = cache.CHECKOUT
    if (top / '.git').exists():
        others = ['--others', '--exclude-standard'] if untracked else []
        paths = [Path(name) for name in process.output(
            ['git', 'ls-files', '-z', '--cached', *others],
            cwd=top).split('\0')]
    else:
        paths = [path.relative_to(top) for path in top.rglob('*')]
    return sorted(path for path in paths if (top / path).is_file()
                  and path.parts[0] != 'out'
                  and GENERATED.isdisjoint(path.parts))
