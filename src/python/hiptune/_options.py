"""The keywords that every search takes."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

FilePath = str | PathLike[str]


class Options(TypedDict, total=False):
    """Each means what the flag of `hiptune tune` with that name means."""

    budget: int
    fraction: float
    time_limit: float
    effort: Literal["quick", "normal", "thorough"]
    strategy: Literal["auto", "exhaustive", "random", "model"]
    seed: int
    data_seed: int
    warm_start: FilePath | Sequence[FilePath]
    no_prior: bool
    #: A metric is an expression, or a function of a dict of all that an expression may read.
    metrics: Mapping[str, str | Callable[[dict[str, Any]], float | None]]
    #: A metric's name or "max:name". A second one gives a Pareto front.
    objective: str | Sequence[str]
    energy: Literal["none", "finalists", "all"]
    compiler: Literal["auto", "runtime", "offline"]
    timer: Literal["event", "host", "graph"]
    cache: Literal["cold", "warm"]
    statistic: Literal["median", "mean", "min"]
    warmup: int
    iters: int
    iters_inner: int
    flush_size: int
    timeout: float
    compile_timeout: float
    #: The number of compile processes. The default is one per core.
    workers: int
    no_cache: bool
    cache_size: int
    #: Ignores the rows of an interrupted search.
    fresh: bool
    #: By default, progress shows in a terminal and in a notebook.
    progress: bool


class ProblemOptions(Options, total=False):
    """A built-in tuner or a problem file takes these too."""

    backend: Literal["amd", "nvidia", "cpu"]
    device: int | Sequence[int] | Literal["all"]
    wave_size: int
    max_l2_norm: float
    trace: FilePath
    precision: str | int | Sequence[str | int]
    sizes: Mapping[str, int]
    scalars: Mapping[str, float]
    #: Overrides of parameters' values, as with --set.
    values: Mapping[str, Any]
    #: The search starts from what these databases know.
    priors: Sequence[FilePath]
    compare: bool
    #: A results file, or a sweep's folder. With it, an interrupted search resumes.
    output: FilePath


class SweepOptions(ProblemOptions, total=False):
    """A sweep takes these too."""

    ranges: Mapping[str, Sequence[int]]
    cross: bool
    keep: int
    each: Mapping[str, Sequence[Any]]
    fixed: bool


def require_known(options: Mapping[str, Any], kind: Any) -> None:
    for name in options:
        if name not in kind.__optional_keys__:
            known = ", ".join(sorted(kind.__optional_keys__))
            raise TypeError(f"there is no option {name!r}; the options are {known}")
