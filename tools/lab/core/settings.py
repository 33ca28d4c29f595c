# SPDX-License-Identifier: GPL-2.0
"""The variables given to make."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Collection, Iterable, Mapping

from lab.core import target
from lab.core.cache import CHECKOUT
from lab.core.errors import LabError, one_of
from lab.core.target import Abi


@dataclass(frozen=True)
class Settings:
    variables: Mapping[str, str]

    def get(self, name: str, default: str = '') -> str:
        return self.variables.get(name) or default

    def words(self, name: str) -> list[str]:
        return self.get(name).replace(',', ' ').split()

    def some_of(self, name: str, known: Collection[str]) -> list[str]:
        """The words given, in the order of those known; by default, all."""
        given = [one_of(name, word, known) for word in self.words(name)]
        return [word for word in known if word in given or not given]

    def flag(self, name: str) -> bool:
        value = self.get(name, '0')
        if value not in ('0', '1'):
            raise LabError(f'{name} must be 0 or 1, not "{value}"')
        return value == '1'

    def split(self, name: str, default: str = '', *,
              commas: bool = False) -> list[str]:
        """Words that may be quoted as in a shell."""
        words = shlex.shlex(self.get(name, default), posix=True)
        words.whitespace_split, words.commenters = True, ''
        words.whitespace += ',' * commas
        try:
            return list(words)
        except ValueError as error:
            raise LabError(f'{name}: {error}') from error

    def number(self, name: str, default: int) -> int:
        value = self.get(name, str(default))
        if not value.isdecimal() or not int(value):
            raise LabError(f'{name} must be a positive number, not "{value}"')
        return int(value)

    def path(self, name: str) -> Path | None:
        value = self.get(name)
        return Path(value).expanduser().resolve() if value else None

    def existing_path(self, name: str) -> Path | None:
        path = self.path(name)
        if path and not path.exists():
            raise LabError(f'{name}: there is no file or directory {path}')
        return path

    def directory(self, name: str) -> Path | None:
        """One that exists, or can be made."""
        path = self.path(name)
        for each in (path, *path.parents) if path else ():
            if each.exists() and not each.is_dir():
                raise LabError(f'{name} must be a directory, but {each} is a '
                               'file')
        return path

    def but(self, **changes: str) -> 'Settings':
        """These settings with some variables changed: but(STOCK='1')."""
        return Settings({**self.variables, **changes})

    def with_default(self, **defaults: str) -> 'Settings':
        return Settings({**defaults, **self.variables})

    def each_target(self, names: Iterable[str]) -> list['Settings']:
        return [self.but(TARGET=target.load(name).name) for name in names]

    @property
    def target(self) -> target.Target:
        chosen = target.load(self.get('TARGET', target.DEFAULT))
        prefix = self.get('CROSS_COMPILE')
        return target.with_compiler(chosen, prefix) if prefix else chosen

    @property
    def abis(self) -> list[Abi]:
        known = {abi.name: abi for abi in self.target.abis}
        return [known[name] for name in self.some_of('ABI', known)]

    @property
    def stock(self) -> bool:
        return self.flag('STOCK')

    @property
    def out(self) -> Path:
        return self.directory('OUT') or CHECKOUT / 'out'
