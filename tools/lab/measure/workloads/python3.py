# SPDX-License-Identifier: GPL-2.0
"""Imports, parsing, regular expressions, sorting and generators, for ever."""

import collections
import json
import re
from typing import Iterator


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def records(seed: int) -> Iterator[dict[str, str]]:
    for n in range(300):
        yield {'name': f'item{n * seed % 97}', 'size': str(3 ** n % 1000003)}


def main() -> None:
    for seed in range(1, 1 << 30):
        text = json.dumps(list(records(seed)))
        rows = sorted(json.loads(text), key=lambda row: int(row['size']))
        counts = collections.Counter(re.findall(r'item(\d+)', text))
        code = compile('+'.join(row['size'] for row in rows[:40]), '', 'eval')
        print(eval(code), counts.most_common(3), fibonacci(14), seed / 7)


main()
