# SPDX-License-Identifier: GPL-2.0
"""What the user wants to run in the guest: CMD, PACKAGES and FILES."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from lab.core.errors import LabError, one_of
from lab.core.settings import Settings

EXAMPLES = Path(__file__).with_name('examples.toml')


@dataclass(frozen=True)
class Workload:
    command: str                # for the guest's /bin/sh
    packages: list[str]


def user_files(settings: Settings) -> dict[str, Path]:
    """FILES, by their paths in the guest's working directory."""
    value = settings.get('FILES')
    names = [value] if value and os.path.exists(value) \
        else settings.split('FILES')
    files: dict[str, Path] = {}
    for path in (Path(name).expanduser().absolute() for name in names):
        if not path.exists():
            raise LabError(f'FILES: {path} does not exist')
        if files.setdefault(f'/root/{path.name}', path) != path:
            raise LabError(f'FILES: two files are called {path.name}')
    return files


def choose(settings: Settings) -> Workload:
    """CMD, or else the example that EXAMPLE names."""
    command, packages = settings.get('CMD'), settings.words('PACKAGES')
    if not command:
        examples = tomllib.loads(EXAMPLES.read_text())
        name = one_of('EXAMPLE', settings.get('EXAMPLE', 'python3'), examples)
        command = examples[name]['command']
        packages += examples[name]['packages']
    return Workload(command, packages)
