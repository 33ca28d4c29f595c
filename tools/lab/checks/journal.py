# SPDX-License-Identifier: GPL-2.0
"""A tally that remembers which suites passed, so that a run can resume."""

import json
from collections import Counter
from pathlib import Path
from typing import Callable, Iterable

from lab.checks.tally import Case, Outcome, Tally, summary
from lab.core import cache, figures, project
from lab.core.settings import Settings

# Besides the checkout's files, these decide what a suite finds.
VARIABLES = (*figures.UNUSUAL, 'ARGS', 'PROGRAMS', 'QEMU', 'TESTS')


def location(settings: Settings) -> Path:
    """A run that tests anything else has another journal."""
    state = [(path, (cache.CHECKOUT / path).read_bytes())
             for path in project.files()
             if cache.CHECKOUT / path != figures.FILE]
    return cache.private() / 'journals' / cache.digest(
        state, [settings.get(name) for name in VARIABLES])


class ResumingTally(Tally):
    """Runs again only the suites that failed or did not finish."""

    def __init__(self, journal: Path, verbose: bool = False) -> None:
        super().__init__(verbose)
        self._journal = journal
        self._passed: dict[str, dict[str, int]] = json.loads(
            journal.read_text()) if journal.exists() else {}
        self._times_named: Counter[str] = Counter()

    def run(self, name: str, suite: Callable[[], Iterable[Case]]) -> None:
        self._times_named[name] += 1
        key = f'{name} {self._times_named[name]}'
        if key in self._passed:
            counts = Counter({Outcome(outcome): count for outcome, count
                              in self._passed[key].items()})
            self.counts += counts
            print(f'{name}: {summary(counts)}, in an earlier run', flush=True)
            return
        before = self.counts.copy()
        super().run(name, suite)
        counts = self.counts - before
        if not counts[Outcome.FAIL]:
            self._passed[key] = {outcome.value: count
                                 for outcome, count in counts.items()}
            cache.update(self._journal, json.dumps(self._passed).encode())

    def finish(self) -> None:
        super().finish()
        self._journal.unlink(missing_ok=True)
