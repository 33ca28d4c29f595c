# SPDX-License-Identifier: GPL-2.0
"""Which options a test kernel asks for, and whether it got them."""

import re
import shlex
from pathlib import Path
from typing import Sequence

from lab.core import cache
from lab.core.errors import LabError, one_of
from lab.core.settings import Settings
from lab.core.target import Target

DIRECTORY = cache.LAB / 'configs'
VARIANTS = DIRECTORY / 'variants'
SYSTEM = VARIANTS / 'system.config'
Options = dict[str, str]


def parse(text: str) -> Options:
    return {found[1] or found[3]: found[2] or 'n' for found in re.finditer(
        r'^(?:CONFIG_(\w+)=(.*)|# CONFIG_(\w+) is not set)$', text, re.M)}


def read(path: Path) -> Options:
    return parse(path.read_text())


def variants(settings: Settings) -> list[Path]:
    """The fragments that VARIANT gives: ours by name, the user's by path."""
    whole = settings.get('VARIANT')
    known = sorted(path.stem for path in VARIANTS.glob('*.config'))
    return [VARIANTS / f'{word}.config' if word in known
            else _users_fragment(word, known)
            for word in ([whole] if Path(whole).is_file()
                         else settings.split('VARIANT', commas=True))]


def _users_fragment(word: str, known: list[str]) -> Path:
    path = Path(word).expanduser().resolve()
    if not path.is_file():
        if '/' not in word and '.' not in word:
            one_of('VARIANT', word, known)
        raise LabError(f'VARIANT: there is no file {path}')
    return path


def with_system(settings: Settings) -> Settings:
    """These settings, for a guest that has disks and a network."""
    others = [str(path) for path in variants(settings) if path != SYSTEM]
    return settings.but(VARIANT=shlex.join([SYSTEM.stem, *others]))


def label(variant: Path) -> str:
    """For a build directory, whose name Kbuild must be able to take."""
    return variant.stem if variant.parent == VARIANTS \
        else cache.digest(str(variant))


def read_fragment(path: Path) -> Options:
    """Kconfig would pass over a mistyped line, and so build another kernel."""
    lines = [line.strip() for line in path.read_text(
        'utf-8-sig', errors='replace').splitlines()]
    for number, line in enumerate(lines, 1):
        if line and not line.startswith('#') and not parse(line):
            raise LabError(f'{path}:{number}: not CONFIG_NAME=value')
    return parse('\n'.join(lines))


def required(target: Target, variants: Sequence[Path]) -> Options:
    """Later fragments override earlier ones.  An architecture may add to one
    of our variants, in a directory of its own."""
    options: Options = {}
    for name in ('common', *target.fragments):
        options |= read(DIRECTORY / f'{name}.config')
    options |= parse('\n'.join(target.config))
    for path in variants:
        options |= read_fragment(path)
        addition = VARIANTS / target.arch / path.name
        if path.parent == VARIANTS and addition.exists():
            options |= read(addition)
    return options


def request(options: Options, stock: bool = True) -> str:
    """The input for allnoconfig: these, and whatever optional ones exist."""
    merged = read(DIRECTORY / 'optional.config') | options
    if not stock:
        merged = read(DIRECTORY / 'patched.config') | merged
    return text(merged)


def trimmed(config: Options, options: Options) -> str:
    """The input for olddefconfig, which has to come second.

    Under EXPERT, allnoconfig would turn off far more than can be spared.
    """
    return text(config | read(DIRECTORY / 'trim.config') | options)


def text(options: Options) -> str:
    return ''.join(f'# CONFIG_{name} is not set\n' if value == 'n'
                   else f'CONFIG_{name}={value}\n'
                   for name, value in options.items())


def verify(wanted: Options, got: Options) -> None:
    """Kconfig drops an option with unmet dependencies without a word."""
    if got.get('HAVE_UNWIND_CODE') == 'y':
        wanted = {'UNWIND_CODE': 'y'} | wanted
    lost = [f'CONFIG_{name}={value}' for name, value in wanted.items()
            if got.get(name, 'n') != value]
    if lost:
        raise LabError(f'Kconfig did not accept {" ".join(lost)}')
