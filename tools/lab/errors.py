# SPDX-License-Identifier: GPL-2.0
"""The failure that a user is meant to read."""


class LabError(Exception):
    """Its first line names the cause; a log's tail may follow."""


def tail(text: str, count: int = 25) -> str:
    """The last lines of a log, indented to go under an error."""
    return ''.join(f'\n  | {line}' for line in text.splitlines()[-count:])
