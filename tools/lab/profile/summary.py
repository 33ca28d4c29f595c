# SPDX-License-Identifier: GPL-2.0
"""How many stacks are whole, and where the others end."""

from collections import Counter

from lab.profile.script import UNKNOWN
from lab.profile.stacks import End, Profile
from lab.profile.text import printable

MAX_STACK = 127     # the default of kernel.perf_event_max_stack
LAST_FUNCTIONS = 8


def describe(profile: Profile) -> str:
    total = profile.samples.total()
    if not total:
        return ('No wait began and ended in the recording.\n'
                if profile.is_of_waits else 'No samples were taken.\n')
    ends: Counter[End] = Counter()
    last: dict[End, Counter[str]] = {end: Counter() for end in End}
    too_deep = stray = in_kernel_only = 0
    for stack, count in profile.samples.items():
        ends[stack.end] += count
        last[stack.end][stack.last] += count
        in_kernel_only += count * (stack.end is End.CUT
                                   and stack.has_whole_user_part)
        too_deep += count * (stack.end is End.CUT
                             and len(stack.functions) == MAX_STACK)
        stray += count * any(each.file == UNKNOWN for each in stack.functions)

    def share(count: int) -> str:
        # Rounded down, so that only all of them are 100.0%.
        return f'{count} of {total} ({count * 1000 // total / 10}%)'

    whole = [end for end in End if end.is_whole and ends[end]]
    lines = [f'Whole stacks: {share(sum(ends[end] for end in whole))}.',
             *(f'{ends[end]:8}  {end.value}' for end in whole)]
    for end, title in ((End.CUT, 'Cut stacks'),
                       (End.NOT_JUDGED, 'Not judged, for want of a file')):
        if ends[end]:
            lines += [f'{title}: {share(ends[end])}. Most end in:', *(
                f'{count:8}  {name}'
                for name, count in last[end].most_common(LAST_FUNCTIONS))]
        if end is End.CUT and in_kernel_only:
            lines.append(f'{in_kernel_only} of the cut stacks have a whole '
                         'user part.')
    if profile.is_of_waits:
        lines.append(f'Asleep: {profile.periods.total() / 1e9:.3f} s in '
                     f'{total} waits, over all threads.')
    if too_deep:
        lines.append(f"{too_deep} stop at perf's limit of {MAX_STACK} frames; "
                     'raise the sysctl kernel.perf_event_max_stack.')
    if stray:
        lines.append(f'{stray} hold an address in no known mapping.')
    return ''.join(f'{printable(line)}\n' for line in lines + profile.notes)
