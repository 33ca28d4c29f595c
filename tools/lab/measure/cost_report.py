# SPDX-License-Identifier: GPL-2.0
"""The tables that "make bench" prints."""

from typing import Iterator

from lab.measure import footprint
from lab.measure.costs import PROGRAMS, Costs, Profile

COLUMNS = ('entries', 'first', 'median', 'mean', 'p99', 'worst', 'bytes',
           'hits %', 'whole %')
KERNEL_ENTRIES = range(6, 9)
# In instructions and bytes.
GOAL_WARM = 2300
GOAL_WORST = 250_000
GOAL_MIPS_KERNEL = 1250
GOAL_TEXT = 24 * 1024
GOAL_STACK = 1024


def _share(profile: Profile, part: str, whole: str) -> float | None:
    total = profile.counters.get(whole)
    return 100 * profile.counters[part] / total if total else None


def _row(label: str, profile: Profile) -> str:
    misses = _share(profile, 'cache_misses', 'frames')
    whole = _share(profile, 'end_complete', 'walks')
    cells = [f'{profile.mean("entries"):.1f}',
             *(f'{count:,.0f}' for count in (
                 profile.samples[0].instructions, profile.percentile(50),
                 profile.mean(), profile.percentile(99),
                 profile.percentile(100), profile.mean('size'))),
             '-' if misses is None else f'{100 - misses:.1f}',
             '-' if whole is None else f'{whole:.1f}']
    return f'{label:24}' + ''.join(f'{cell:>8}' for cell in cells)


def _short_kernel_chains(costs: Costs) -> Profile | None:
    samples = [sample for sample in costs.profiles['kernel', 'kernel'].samples
               if sample.entries in KERNEL_ENTRIES]
    return Profile(samples) if samples else None


def _table(kernels: dict[str, Costs]) -> Iterator[str]:
    yield ' ' * 24 + ''.join(f'{name:>8}' for name in COLUMNS)
    for name in dict.fromkeys(name for costs in kernels.values()
                              for name, _ in costs.profiles):
        for method, costs in kernels.items():
            for (run, mode), profile in costs.profiles.items():
                if run == name:
                    kind = 'dump' if mode == 'dump' else method
                    yield _row(f'{name}, {kind}', profile)
            if name == 'kernel' and (short := _short_kernel_chains(costs)):
                yield _row(f'  6 to 8 deep, {method}', short)
    for method, costs in kernels.items():
        yield (f'Not profiling, {method}: ' + ', '.join(
            f'{name} {count}' for name, count in costs.idle.items()))


def goals(patched: Costs,
          stock: Costs | None) -> Iterator[tuple[str, float, float]]:
    """Each goal with its figure, and the most that this may be."""
    profiles, arch = patched.profiles, patched.kernel.target.arch
    chain, dump = profiles['20 frames', 'user'], profiles['20 frames', 'dump']
    yield 'warm chain of 20 frames', chain.percentile(50), GOAL_WARM
    yield 'frames missing from it', 20 - chain.samples[-1].entries, 0
    yield 'its bytes', chain.samples[-1].size, dump.mean('size') / 30
    for name in PROGRAMS:
        if (name, 'user') in profiles:
            yield (f'mean for {name}', profiles[name, 'user'].mean(),
                   profiles[name, 'dump'].mean())
    if arch == 'mips' and (short := _short_kernel_chains(patched)):
        yield 'kernel chain', short.percentile(50), GOAL_MIPS_KERNEL
    if arch == 'powerpc' and stock:
        before, after = (costs.profiles['kernel', 'kernel'].percentile(50)
                         for costs in (stock, patched))
        yield 'kernel chain', after, 1.25 * before
    yield ('worst sample', max(profile.percentile(100)
                               for profile in profiles.values()), GOAL_WORST)
    yield ('bytes of kernel text', footprint.text_size(patched.kernel),
           GOAL_TEXT)
    if not patched.kernel.clang:
        size, _ = footprint.call_graph(patched.kernel).deepest()
        yield 'bytes of kernel stack', size, GOAL_STACK


def report(kernels: dict[str, Costs]) -> Iterator[str]:
    yield from _table(kernels)
    if 'patched' in kernels:
        for name, figure, limit in goals(kernels['patched'],
                                         kernels.get('stock')):
            yield (f'{"met   " if figure <= limit else "MISSED"} {name}: '
                   f'{figure:,.0f}, for a goal of {limit:,.0f}')
