"""What a search found."""

import html
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._options import FilePath

ReportFormat = Literal["html", "csv", "md", "m", "t4"]


@dataclass(frozen=True)
class Trial:
    """One configuration, and what became of it."""

    parameters: dict[str, Any]
    #: One of ok, pruned, compile_failed, launch_failed, wrong_result, crashed and timed_out.
    status: str
    time_ms: float | None
    #: The built-in metrics, such as registers, and your own.
    metrics: dict[str, float]
    message: str
    #: All that the compiler or a dying worker printed.
    log: str


class Results:
    """One search. `best` has the final round's time, and is None if no configuration passed."""

    def __init__(self, native: _native.Results) -> None:
        self._native = native
        fields = native.fields()
        self.name: str = fields["name"]
        self.device: str = fields["device"]
        self.sizes: dict[str, int] = fields["sizes"]
        self.best: Trial | None = fields["best"] and Trial(**fields["best"])
        self.trials = [Trial(**trial) for trial in fields["trials"]]
        self.pareto_front: list[Trial] = [self.trials[i] for i in fields["pareto_front"]]
        self.verified: bool = fields["verified"]
        self.stopped: str = fields["stopped"]
        self.warnings: list[str] = fields["warnings"]
        self.seconds: float = fields["seconds"]

    @staticmethod
    def read(file: FilePath) -> "Results":
        return Results(_native.Results.read(file))

    def save(self, file: FilePath) -> None:
        """Writes a results file, which the command `hiptune` reads too."""
        self._native.save(file)

    def __getstate__(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "results.json"))
            return file.read_bytes()

    def __setstate__(self, text: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "results.json")).write_bytes(text)
            vars(self).update(vars(Results.read(file)))

    def add_to(self, database: FilePath) -> None:
        self._native.add_to(database)

    def to_dict(self) -> dict[str, Any]:
        """Returns all fields as plain values, fit for JSON."""
        return self._native.fields() | {"pareto_front": [asdict(t) for t in self.pareto_front]}

    def to_dataframe(self) -> Any:
        """Returns a DataFrame with a row per trial, and a column per parameter and metric."""
        import pandas

        return pandas.DataFrame(
            {**trial.parameters, "status": trial.status, "time_ms": trial.time_ms}
            | {name: value for name, value in trial.metrics.items() if name != "time"}
            | {"message": trial.message}
            for trial in self.trials
        )

    def report(self, format: ReportFormat = "html") -> str:
        return report([self], format)

    def __repr__(self) -> str:
        return "\n".join(self._native.summary())

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and names apart from the notebook's.
        page = html.escape(self.report())
        style = "width:100%;height:50em;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def report(runs: Sequence[Results], format: ReportFormat = "html") -> str:
    """Returns what `hiptune report` writes for these runs."""
    return _native.report([run._native for run in runs], format)
