# SPDX-License-Identifier: GPL-2.0
"""Finding functions in code that no symbol or table describes.

A function begins where a call leads, or where the ABI's entry code is.  Others
can begin only where the code before does not run on and no branch leads
across.  Such a place is taken for one if it builds a frame, or needs none.
"""

import itertools
from bisect import bisect_right
from typing import Iterator, NamedTuple

from lab.profile.binary.code import GROWS, Code, Flow, Instruction

RUNS_ON = (Flow.NEXT, Flow.BRANCH)
# How many instructions may come before a frame is built.
MAX_BEFORE_FRAME = 6


class Step(NamedTuple):
    address: int
    instruction: Instruction
    after: Flow         # that of the instruction before, padding aside


def find(code: Code, start: int, end: int, known: set[int]) -> list[int]:
    """In order, with those known.  A function begins or ends at start."""
    steps = list(_sweep(code, start, end, known, set()))
    called = {step.instruction.target for step in steps
              if step.instruction.flow is Flow.CALL
              and start <= step.instruction.target < end}
    # A first instruction may look like padding, or be overlapped by data.
    if missed := (called | known) - {step.address for step in steps}:
        steps = list(_sweep(code, start, end, known, missed))
    certain = sorted({*known, *_certain(steps, called, known)})
    crossed = _crossed(steps, certain)
    breaks = [number for number, step in enumerate(steps)
              if step.after not in RUNS_ON and not crossed[number]
              and not step.address % code.function_alignment]
    starts, has_frame = {start, *certain}, False
    for first, last in zip(breaks, [*breaks[1:], len(steps)]):
        piece = steps[first:last]
        # Before a frame is built, a call is to a helper that saves registers.
        if not first or _looks_like_function(piece) and (
                has_frame or piece[0].after is not Flow.CALL):
            starts.add(piece[0].address)
        for address, instruction, _ in piece:
            has_frame = instruction.frame == GROWS or (
                has_frame and address not in starts)
    return sorted(starts)


def _sweep(code: Code, address: int, end: int, known: set[int],
           must_meet: set[int]) -> Iterator[Step]:
    literals, after = set(), Flow.END
    address += -address % code.grain
    while address < end:
        if address in literals:
            address += 4
            continue
        if address in known:
            after = Flow.END
        instruction = code.decode(address)
        if instruction.literal:
            literals.add(instruction.literal)
        if instruction.flow is not Flow.PADDING or address in must_meet:
            yield Step(address, instruction, after)
            after = Flow.NEXT if _skips_data(address, instruction, known) \
                else instruction.flow
        following = address + instruction.size
        address = min(must_meet.intersection(
            range(address + code.grain, following, code.grain)),
            default=following) if must_meet else following


def _skips_data(address: int, first: Instruction, known: set[int]) -> bool:
    """musl's start code calls over a few words, to learn their address."""
    return address in known and first.flow is Flow.CALL and \
        first.size < first.target - address <= 32


def _certain(steps: list[Step], called: set[int],
             known: set[int]) -> list[int]:
    starts: list[int] = []
    run, run_is_certain = 0, False      # since the last break
    for address, instruction, after in steps:
        if after not in RUNS_ON:
            run, run_is_certain = 0, False
        # Code that finds the GOT may precede a prologue or a call's target.
        is_early = 0 < run <= MAX_BEFORE_FRAME
        if address in known or instruction.is_entry and not is_early \
                or address in called and not (is_early and run_is_certain):
            starts.append(address)
            run, run_is_certain = 0, True
        run += 1
    return starts


def _crossed(steps: list[Step], certain: list[int]) -> list[int]:
    """How many branches pass from each step's one side to its other."""
    addresses = [step.address for step in steps]
    changes = [0] * (len(steps) + 1)
    for address, instruction, _ in steps:
        if instruction.flow not in (Flow.BRANCH, Flow.JUMP):
            continue
        low, high = sorted((address, instruction.target))
        is_tail_call = (
            not addresses[0] <= instruction.target <= addresses[-1]
            or bisect_right(certain, low) != bisect_right(certain, high))
        if not is_tail_call:
            changes[bisect_right(addresses, low)] += 1
            changes[bisect_right(addresses, high)] -= 1
    return list(itertools.accumulate(changes))


def _looks_like_function(steps: list[Step]) -> bool:
    """Rather than a case of a switch, or the code after a call."""
    after = steps[0].after
    for number, (_, instruction, _) in enumerate(steps):
        if instruction.frame == GROWS:
            return after is not Flow.CALL or number <= MAX_BEFORE_FRAME
        if instruction.frame or instruction.flow is Flow.CALL:
            return False
    return after in (Flow.END, Flow.JUMP)
