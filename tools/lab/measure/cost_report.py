# SPDX-License-Identifier: GPL-2.0
"""The costs of a sample as tables, and the goals that they are held to."""

from typing import Iterator

from lab.core.figures import Table
from lab.measure import footprint, limits
from lab.measure.costs import LATER, PROGRAMS, Costs, Profile
from lab.measure.limits import Figure

COLUMNS = ('entries', 'first', 'median', 'mean', 'p99', 'worst', 'learner',
           'bytes', 'hits %', 'whole %', 'later %', 'KiB')
KERNEL_ENTRIES = range(6, 9)
# In instructions and bytes.
GOAL_WARM = 2300
GOAL_LATER = 5000
GOAL_WORST = 100_000
GOAL_TEXT = 24 * 1024
GOAL_STACK = 1024
# Counts repeat.  But a real program's addresses are random, and with them
# where its samples fall.
STEADY, SAMPLED = 0.02, 0.15


def _share(profile: Profile, part: str, whole: str) -> float | None:
    total = profile.counters.get(whole)
    return 100 * profile.counters[part] / total if total else None


def _cells(profile: Profile) -> list[str]:
    misses = _share(profile, 'cache_misses', 'frames')
    whole = _share(profile, 'end_complete', 'walks')
    later = _share(profile, 'finished_later', 'walks')
    return [f'{profile.mean("entries"):.1f}',
            *(f'{count:,.0f}' for count in (
                profile.samples[0].instructions, profile.percentile(50),
                profile.mean(), profile.percentile(99),
                profile.percentile(100), profile.learner(),
                profile.mean('size'))),
            '-' if misses is None else f'{100 - misses:.1f}',
            *('-' if share is None else f'{share:.1f}'
              for share in (whole, later)),
            str(profile.counters.get('table_bytes', 0) // 1024 or '-')]


def _short_kernel_chains(costs: Costs) -> Profile | None:
    samples = [sample for sample in costs.profiles['kernel', 'kernel'].samples
               if sample.entries in KERNEL_ENTRIES]
    return Profile(samples) if samples else None


def table(kernels: dict[str, Costs]) -> Table:
    rows = {}
    for name in dict.fromkeys(name for costs in kernels.values()
                              for name, _ in costs.profiles):
        for method, costs in kernels.items():
            for (run, mode), profile in costs.profiles.items():
                if run == name:
                    kind = 'dump' if mode == 'dump' else method
                    rows[f'{name}, {kind}'] = _cells(profile)
            if name == 'kernel' and (short := _short_kernel_chains(costs)):
                rows[f'kernel 6 to 8 deep, {method}'] = _cells(short)
    return Table(['row', *COLUMNS], rows)


def idle_table(kernels: dict[str, Costs]) -> Table:
    idle = {method: costs.idle for method, costs in kernels.items()}
    return Table(['kernel', *next(iter(idle.values()))], {
        method: [f'{count:,}' for count in counts.values()]
        for method, counts in idle.items()})


def goal_table(figures: list[Figure]) -> Table:
    return Table(['goal', 'measured', 'limit'], {
        each.name: [limits.number(each.value), limits.number(each.limit)]
        for each in figures})


def _kernel_chain(patched: Costs, stock: Costs | None) -> Iterator[Figure]:
    target = patched.kernel.target
    if target.kernel_chain_goal:
        short = _short_kernel_chains(patched)
        yield Figure('kernel chain',
                     short.percentile(50) if short else float('inf'),
                     target.kernel_chain_goal, SAMPLED)
    if target.kernel_chain_factor:
        before = stock.profiles['kernel', 'kernel'].percentile(50) if stock \
            else target.stock_kernel_chain
        # Half the samples need a search, so the median jumps about.
        yield Figure('kernel chain',
                     patched.profiles['kernel', 'kernel'].total(),
                     target.kernel_chain_factor * before, SAMPLED)


def goals(kernels: dict[str, Costs]) -> Iterator[Figure]:
    patched = kernels['patched']
    profiles = patched.profiles
    chain, dump = profiles['20 frames', 'user'], profiles['20 frames', 'dump']
    yield Figure('warm chain of 20 frames', chain.percentile(50), GOAL_WARM,
                 STEADY)
    # A few samples fall on the way to the leaf, where the stack is shorter.
    usual = sorted(chain.samples,
                   key=lambda each: each.entries)[len(chain.samples) // 2]
    yield Figure('frames missing from it', 20 - usual.entries, 0)
    yield Figure('its bytes', usual.size, dump.mean('size') // 30)
    for name in PROGRAMS:
        if (name, 'user') in profiles:
            yield Figure(f'mean for {name}', profiles[name, 'user'].total(),
                         profiles[name, 'dump'].mean(), SAMPLED)
    if (LATER, 'user') in profiles:
        yield Figure(f'mean for {LATER}', profiles[LATER, 'user'].total(),
                     GOAL_LATER, SAMPLED)
    yield from _kernel_chain(patched, kernels.get('stock'))
    yield Figure('worst sample', max(profile.percentile(100) for profile
                                     in profiles.values()), GOAL_WORST,
                 SAMPLED)
    yield Figure('bytes of kernel text', footprint.text_size(patched.kernel),
                 GOAL_TEXT, STEADY)
    if not patched.kernel.clang:
        size, _ = footprint.call_graph(patched.kernel).deepest()
        yield Figure('bytes of kernel stack', size, GOAL_STACK, STEADY)
