"""Follows a search, in one line of a terminal or a notebook."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import _native
from ._results import Results

SECONDS_BETWEEN_LINES = 0.1


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    """The listener of a search or a sweep, which also collects the results."""

    def __init__(
        self,
        shown: bool | None,
        on_trial: Callable[[dict[str, Any]], None] | None = None,
        keeps_all: bool = True,
    ) -> None:
        self.runs: list[Results] = []
        self.first_notes: list[str] = []
        self._keeps_all = keeps_all
        self._in_notebook = in_notebook()
        self._in_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._shown = self._in_notebook or self._in_terminal if shown is None else shown
        self._also = on_trial
        self._display: Any = None
        self._title = ""
        self._planned = self._tried = self._failed = 0
        self._best_ms: float | None = None
        self._shown_at = 0.0

    def on_start(self, name: str, planned: float, device: str) -> None:
        self._title = f"{name} on {device}"
        self._planned, self._tried, self._failed = int(planned), 0, 0
        self._best_ms = self._display = None
        self._show("starting")

    def on_note(self, note: str) -> None:
        # Only those of a sweep's list come before the first search.
        if not self._title:
            self.first_notes.append(note)

    def on_trial(self, fields: dict[str, Any]) -> None:
        if self._also:
            self._also(fields)
        self._tried += 1
        self._failed += fields["status"] not in ("ok", "pruned")
        if (ms := fields["time_ms"]) is not None:
            self._best_ms = min(ms, self._best_ms or ms)
        if time.monotonic() - self._shown_at > SECONDS_BETWEEN_LINES:
            best = f", best {self._best_ms:.4g} ms" if self._best_ms else ""
            self._show(f"{self._tried} of at most {self._planned}, {self._failed} failed{best}")

    def on_finish(self, results: _native.Results) -> None:
        run = Results(results)
        self.runs = [*self.runs, run] if self._keeps_all else [run]
        outcome = "no winner"
        if run.best:
            values = " ".join(f"{name}={value}" for name, value in run.best.parameters.items())
            outcome = f"{run.best.time_ms:.4g} ms with {values}"
        self._show(f"{outcome} ({len(run.trials)} tried in {run.seconds:.1f} s)", is_last=True)

    def _show(self, state: str, is_last: bool = False) -> None:
        self._shown_at = time.monotonic()
        line = f"hiptune: {self._title}: {state}"
        if not self._shown:
            return
        if self._in_notebook:
            content = {"text/plain": line}
            if self._display is None:
                display = sys.modules["IPython"].display.display
                self._display = display(content, raw=True, display_id=True)
            else:
                self._display.update(content, raw=True)
        elif self._in_terminal:
            # A line that wraps could not be overwritten.
            text = line + "\n" if is_last else line[: shutil.get_terminal_size().columns - 1]
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
        elif is_last:
            print(line, file=sys.stderr)

    @contextmanager
    def keeping_results(self, as_list: bool = False) -> Iterator[None]:
        """Gives a KeyboardInterrupt the attribute `results`, with what was found until then."""
        try:
            yield
        except KeyboardInterrupt as interrupt:
            last = self.runs[-1] if self.runs else None
            setattr(interrupt, "results", self.runs if as_list else last)  # noqa: B010
            raise
