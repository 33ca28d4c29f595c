# SPDX-License-Identifier: GPL-2.0
"""Drawing stacks with flamegraph.pl."""

import functools
import math
import re
import zlib
from collections import Counter

from lab.core import cache, process
from lab.profile.stacks import Profile
from lab.profile.text import printable

PACKAGE = 'libdevel-nytprof-perl'
PROGRAM = '/usr/share/perl5/Devel/NYTProf/flamegraph.pl'
# flamegraph.pl splits a name at ";", takes a number after a space for a count,
# and turns "<" into "(".  So it is given characters for private use instead.
PRIVATE = 0xf0000
HIDDEN = {ord(each): PRIVATE + ord(each) for each in ' ;<>&"\'\\'}
# It would also put each name in a script, where a backslash ends the quotes.
ON_MOUSE_OVER = "onmouseover=s(find_child(this, 'title').textContent)"
GREY, RED = 'rgb(200,200,200)', 'rgb(255,120,120)'


def draw(profile: Profile, title: str) -> str:
    has_several_events = len({stack.event for stack in profile.samples}) > 1
    folded: Counter[str] = Counter()
    colours = {'': GREY}
    for stack, count in profile.samples.items():
        boxes = [
            *([(stack.event, GREY)] if has_several_events else []),
            *([] if stack.end.is_whole else [(stack.end.value, RED)]),
            (stack.command, ''),
            *((each.marked_name, _colour(each.name, each.in_kernel))
              for each in reversed(stack.functions))]
        folded[';'.join(_hide(name) for name, _ in boxes)] += (
            math.ceil(profile.periods[stack] / 1000) or 1
            if profile.is_of_waits else count)
        for name, colour in boxes:
            colours[_hide(name)] = colour or colours.get(_hide(name), GREY)
    unit = 'microseconds asleep' if profile.is_of_waits else 'samples'
    with cache.scratch() as scratch:
        (scratch / 'palette.map').write_text(''.join(
            f'{name}->{colours[name]}\n' for name in colours), 'utf-8')
        (scratch / 'attributes').write_text(''.join(
            f'{name}\t{ON_MOUSE_OVER}\n' for name in colours), 'utf-8')
        # With -C, it shortens a name by characters and not by bytes.
        svg = process.output(
            ['perl', '-CSDA', PROGRAM, '--cp', '--nameattr=attributes',
             f'--title={_hide(title)}', f'--countname={unit}'],
            cwd=scratch, stdin=''.join(
                f'{line} {count}\n' for line, count in folded.items()))
    return re.sub(f'[{chr(PRIVATE)}-{chr(PRIVATE + 127)}]', _reveal, svg)


@functools.cache
def _hide(name: str) -> str:
    return printable(name).translate(HIDDEN)


def _reveal(hidden: re.Match[str]) -> str:
    character = chr(ord(hidden[0]) - PRIVATE)
    return {'<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;'}.get(
        character, character)


def _colour(name: str, in_kernel: bool) -> str:
    """Blue for the kernel and orange for a program, shaded by the name."""
    shade = zlib.crc32(process.encode(name)) % 64
    if in_kernel:
        return f'rgb({100 + shade},{160 + shade},245)'
    return f'rgb(245,{160 + shade},{50 + shade // 2})'
