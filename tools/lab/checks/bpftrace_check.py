# SPDX-License-Identifier: GPL-2.0
"""That Debian's bpftrace gets whole stacks from each kind of probe."""

import re
from collections import Counter
from typing import Iterator, NamedTuple

from lab.build import debian, kernel
from lab.checks.tally import Case, judge
from lab.checks.waits_check import sleeper
from lab.core import cache
from lab.core.settings import Settings
from lab.guest.guest import Guest, shell
from lab.profile import roots

PORTS = ('amd64', 'ppc64el')    # those of ours for which Debian 12 has it
# On a kernel without BTF, a tracepoint needs the headers.
PACKAGES = ('bpftrace', 'linux-libc-dev')
PROBES = {'profile': 'profile:hz:499',
          'tracepoint': 'tracepoint:sched:sched_switch',
          'kprobe': 'kprobe:hrtimer_nanosleep',
          'uprobe': 'uprobe:./sleeper:doze'}
PROGRAM = ''.join(
    f'{probe} /pid == $1/ {{ @{kind}[kstack, ustack] = count(); }} '
    for kind, probe in PROBES.items()) + 'interval:s:4 { exit(); }'
# bpftrace names the frames as it ends, so the program must outlive it.
SCRIPT = f"./sleeper 1000 & bpftrace -e '{PROGRAM}' $! >/out/stacks"
# Who calls whom in sleeper.c.  The C library's own frame has no name.
CALLERS = {'nap': 'one_round', 'doze': 'one_round', 'spin': 'compete',
           'compete': 'one_round', 'one_round': 'main'}
BELOW_MAIN = re.compile(r'0x\w+ __libc_start_main( _start)?')
# An interrupt has no time to learn a new stack, so its first few are cut.
MIN_WHOLE = {'profile': 0.9}


class Stacks(NamedTuple):
    kernel: tuple[str, ...]     # innermost first
    user: tuple[str, ...]


def cases(settings: Settings) -> Iterator[Case]:
    settings = settings.but(VARIANT='bpf').with_default(ICOUNT='1')
    target = settings.target
    guest = Guest.configured(settings, kernel.build(settings),
                             debian.root(target, PACKAGES, perf=False),
                             {'/root/sleeper': sleeper(target)})
    with cache.scratch() as out:
        guest.run([shell(SCRIPT)], out)
        yield from _judge_maps((out / 'stacks').read_text())


def _judge_maps(text: str) -> Iterator[Case]:
    for kind in PROBES:
        user: Counter[tuple[str, ...]] = Counter()
        in_kernel: Counter[tuple[str, ...]] = Counter()
        for stacks, count in _parse(kind, text):
            user[stacks.user] += count
            # A probe in user mode has no kernel stack.
            if stacks.kernel or kind in ('tracepoint', 'kprobe'):
                in_kernel[stacks.kernel] += count
        yield _case(kind, 'ustack', user, set(filter(_reaches_start, user)))
        if kind != 'uprobe':
            yield _case(kind, 'kstack', in_kernel, {
                names for names in in_kernel
                if names and roots.KERNEL_ENTRY.match(names[-1])})


def _parse(kind: str, text: str) -> Iterator[tuple[Stacks, int]]:
    for *parts, count in re.findall(
            rf'^@{kind}\[([^,\]]*),([^\]]*)\]: (\d+)$', text, re.M):
        yield Stacks(*(tuple(word.partition('+')[0] for word in part.split())
                       for part in parts)), int(count)


def _reaches_start(names: tuple[str, ...]) -> bool:
    """With each of the program's own frames on the way, once."""
    ours = [at for at, name in enumerate(names) if name in CALLERS]
    return bool(ours) and all(
        names[at + 1:at + 2] == (CALLERS[names[at]],) for at in ours) and bool(
        BELOW_MAIN.fullmatch(' '.join(names[ours[-1] + 2:])))


def _case(kind: str, part: str, counts: Counter[tuple[str, ...]],
          whole: set[tuple[str, ...]]) -> Case:
    good = sum(counts[names] for names in whole)
    enough = good and good >= MIN_WHOLE.get(kind, 1) * counts.total()
    return judge(f"bpftrace's {part} is whole in a {kind} probe", '\n'.join(
        [] if enough else [f'{good} of {counts.total()} are. Not these:', *(
            f'{count} {" ".join(names)}' for names, count
            in counts.most_common(8) if names not in whole)]))
