# SPDX-License-Identifier: GPL-2.0
"""Replaying the recordings that "make compare" has left."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from lab.core import cache
from lab.core.figures import Table
from lab.core.settings import Settings
from lab.core.target import Target
from lab.measure import comparison, limits, replay
from lab.measure.limits import Figure, Finding
from lab.measure.oracle import Score
from lab.series import linux

# In per cent.
MAX_DIFFERENT = 1.0


@dataclass(frozen=True)
class Replayed:
    judge: str
    score: Score
    agreement: replay.Agreement


def recorded(settings: Settings) -> dict[str, list[str]]:
    """The judge's options for each row that has user chains."""
    rows = {}
    for script in sorted(comparison.location(settings).glob('*/judge.sh')):
        options = [word for word in shlex.split(script.read_text(), True)
                   if word.startswith('-')]
        if not any(option.startswith('-k') for option in options):
            rows[script.parent.name] = options
    return rows


def _replay(tools: replay.Tools, recording: Path,
            options: list[str]) -> Replayed:
    files = [option for option in options if option.startswith('-r')]
    judge = [option for option in options if option.startswith('-j')]
    return Replayed(judge[0].removeprefix('-j'),
                    tools.judge(recording, files, judge),
                    tools.compare(recording, files))


def run(settings: Settings, names: list[str]) -> dict[str, Replayed]:
    tools = replay.Tools.build(linux.choose(settings))
    directory = comparison.location(settings)
    with cache.lock(directory):
        options = recorded(settings)
        return {name: _replay(tools, directory / name / 'patched',
                              options[name]) for name in names}


def _percent(part: int, whole: int) -> str:
    return f'{100 * part / whole:.2f}' if whole else '-'


def table(rows: dict[str, Replayed]) -> Table:
    result = Table(['row', 'judge', 'samples', 'exact', 'cut', 'wrong', 'same',
                    'longer', 'different', 'unrecorded'])
    for name, row in rows.items():
        score, agreement = row.score, row.agreement
        result.rows[name] = [
            row.judge, str(score.samples),
            *(_percent(count, score.judged)
              for count in (score.exact, score.cut, score.wrong)),
            *(_percent(count, agreement.samples) for count in (
                agreement.same, agreement.longer, agreement.different,
                agreement.unrecorded))]
    return result


def findings(target: Target, rows: dict[str, Replayed]) -> list[Finding]:
    """Of the replay's likeness; "make compare" holds the chains themselves."""
    return [limits.hold(Figure(
        f'replay {name} different',
        100 * row.agreement.different / row.agreement.samples, MAX_DIFFERENT,
        samples=row.agreement.samples), target.expected_failures)
        for name, row in rows.items()]
