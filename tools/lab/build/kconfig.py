# SPDX-License-Identifier: GPL-2.0
"""Which options a test kernel asks for, and whether it got them."""

import re
from pathlib import Path
from typing import Sequence

from lab.core.cache import LAB
from lab.core.errors import LabError
from lab.core.target import Target

DIRECTORY = LAB / 'configs'
Options = dict[str, str]


def parse(text: str) -> Options:
    return {found[1] or found[3]: found[2] or 'n' for found in re.finditer(
        r'^(?:CONFIG_(\w+)=(.*)|# CONFIG_(\w+) is not set)$', text, re.M)}


def read(path: Path) -> Options:
    return parse(path.read_text())


def required(target: Target, variants: Sequence[str]) -> Options:
    """Later fragments override earlier ones."""
    options: Options = {}
    for name in ('common', *target.fragments):
        options |= read(DIRECTORY / f'{name}.config')
    options |= parse('\n'.join(target.config))
    known = {path.stem: path for path in DIRECTORY.glob('variants/*.config')}
    for name in variants:
        if name not in known:
            raise LabError(f'unknown variant "{name}"; choose from: '
                           + ' '.join(sorted(known)))
        options |= read(known[name])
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
