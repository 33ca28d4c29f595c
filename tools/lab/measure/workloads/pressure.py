# SPDX-License-Identifier: GPL-2.0
"""An interpreter on a machine that is short of memory.

It holds more than there is, and writes to a part of that between tasks.  So
the kernel swaps, and drops the text of all that is not running at the moment.
"""

import json
import mmap
import re
import sys
import zlib
from pathlib import Path

PAGES_A_ROUND = 256


def meminfo(name: str) -> int:
    text = Path('/proc/meminfo').read_text()
    return int(text.partition(f'{name}:')[2].split()[0]) * 1024


def work(seed: int) -> int:
    text = json.dumps([{'id': n, 'tag': f'x{n * seed:x}'} for n in range(150)])
    tags = sorted(re.findall(r'x[0-9a-f]+', text))
    code = compile(' + '.join(map(repr, tags[:30])), '', 'eval')
    return len(zlib.compress(eval(code).encode())) + len(json.loads(text))


def main() -> None:
    size = meminfo('MemAvailable') + (4 << 20)
    heap = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
    at = 0
    for seed in range(int(sys.argv[1])):
        print(work(seed))
        for _ in range(PAGES_A_ROUND):
            heap[at] = seed % 256
            at = (at + mmap.PAGESIZE) % size


main()
