# SPDX-License-Identifier: GPL-2.0
"""What the user wants to run in the guest: CMD, PACKAGES and FILES."""

import shlex
from pathlib import Path

from .errors import LabError
from .settings import Settings


def user_files(settings: Settings) -> dict[str, Path]:
    """FILES, by their paths in the guest's working directory."""
    value = settings.get('FILES')
    try:
        names = [value] if value and Path(value).exists() \
            else shlex.split(value)
    except ValueError as error:
        raise LabError(f'FILES: {error}') from error
    files: dict[str, Path] = {}
    for path in (Path(name).expanduser().absolute() for name in names):
        if not path.exists():
            raise LabError(f'FILES: {path} does not exist')
        if files.setdefault(f'/root/{path.name}', path) != path:
            raise LabError(f'FILES: two files are called {path.name}')
    return files
