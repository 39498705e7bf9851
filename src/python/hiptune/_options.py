"""The keywords that every search takes."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

FilePath = str | PathLike[str]


class Options(TypedDict, total=False):
    """Each means what the flag of `hiptune tune` with that name means."""

    budget: int
    time_limit: float
    effort: Literal["quick", "normal", "thorough"]
    strategy: Literal["auto", "exhaustive", "random", "model"]
    seed: int
    #: A metric is an expression, or a function of a dict of all that an expression may read.
    metrics: Mapping[str, str | Callable[[dict[str, Any]], float | None]]
    #: This is a metric's name or "max:name". A second one gives a Pareto front.
    objective: str | Sequence[str]
    energy: Literal["none", "finalists", "all"]
    compiler: Literal["auto", "runtime", "offline"]
    timer: Literal["event", "host", "graph"]
    cache: Literal["cold", "warm"]
    statistic: Literal["median", "mean", "min"]
    warmup: int
    iters: int
    timeout: float
    compile_timeout: float
    #: This many processes compile, and by default one per core.
    workers: int
    #: Whether the rows of an interrupted search are disregarded.
    fresh: bool
    #: By default, progress shows in a terminal and in a notebook.
    progress: bool


class ProblemOptions(Options, total=False):
    """A built-in tuner or a problem file takes these too."""

    backend: Literal["amd", "nvidia", "cpu"]
    device: int
    precision: str | int
    sizes: Mapping[str, int]
    scalars: Mapping[str, float]
    #: These replace parameters' values, as --set does.
    values: Mapping[str, Any]
    #: The search starts from what these databases know.
    priors: Sequence[FilePath]
    compare: bool
    #: This is a results file, or a sweep's folder. With it, an interrupted search resumes.
    output: FilePath


def require_known(options: Mapping[str, Any], kind: Any) -> None:
    for name in options:
        if name not in kind.__optional_keys__:
            known = ", ".join(sorted(kind.__optional_keys__))
            raise TypeError(f"there is no option {name!r}; the options are {known}")
