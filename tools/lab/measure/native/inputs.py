# SPDX-License-Identifier: GPL-2.0
"""The files that the host's programs work on; the same in every run."""

import json
import random
import shutil
from pathlib import Path
from string import ascii_lowercase

from lab.core import cache
from lab.measure import oracle

HERE = Path(__file__).parent
WORKLOADS = cache.LAB / 'measure/workloads'
BORROWED = ('python3.py', 'perl.pl', 'bash.sh', 'sqlite3.sql', 'threads.cc')


def write(into: Path) -> None:
    for path in (*HERE.glob('words.*'),
                 *(WORKLOADS / name for name in BORROWED),
                 oracle.LIVE / 'record.c', *oracle.LIVE.glob('*.h')):
        shutil.copy(path, into)
    (into / 'long.sh').write_text((into / 'bash.sh').read_text() * 1000)
    with (into / 'zeros').open('wb') as file:
        file.truncate(64 << 20)

    chance = random.Random(1)
    words = [''.join(chance.choices(ascii_lowercase, k=chance.randint(2, 9)))
             for _ in range(20000)]
    # As in a language, a few words make up most of the text.
    lines = [' '.join(words[int(len(words) * chance.random() ** 4)]
                      for _ in range(10)) + '\n' for _ in range(40000)]
    (into / 'text').write_text(''.join(lines))

    items = [{'name': word, 'kind': at % 37, 'price': at / 8}
             for at, word in enumerate(words)]
    (into / 'items.json').write_text(json.dumps(items))
    (into / 'items.xml').write_text('<items>\n' + ''.join(
        '<item kind="{kind}"><name>{name}</name><price>{price}</price>'
        '</item>\n'.format(**item) for item in items) + '</items>\n')

    for at, word in enumerate(words[:2000]):
        path = into / 'tree' / word[0] / f'{word}{at}.txt'
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(''.join(lines[at:at + 10]))
