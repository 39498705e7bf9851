"""tune_kernel."""

import math
import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _native
from .._progress import Progress
from ._cache import SOURCE_KEY, Cache, key_of
from ._checks import add_checks
from ._formulas import Parameters, plain
from ._recorder import UNMEASURED, Recorder
from ._setup import Setup, open_device, refuse_unsupported
from ._space import configurations_of, rule_of
from .observers import NVMLObserver, RegisterObserver
from .strategies import STRATEGIES
from .util import Result, get_best_config, get_pareto_results, passed

#: NumPy's allclose, which Kernel Tuner compares with, has this relative tolerance.
RELATIVE_TOLERANCE = 1e-5
MOST_THREADS = 1024
#: Kernel Tuner's guided strategies try this many, and its random one this share, by default.
USUAL_EVALUATIONS = 100
USUAL_FRACTION = 0.1


def objectives_of(given: Mapping[str, Any]) -> dict[str, bool]:
    """Says for each objective whether higher is better."""
    if given["objectives"]:
        return dict(given["objectives"])
    names, higher = given["objective"] or "time", given["objective_higher_is_better"]
    if not isinstance(names, str):
        return dict(
            zip(
                names,
                higher if isinstance(higher, Sequence) else [bool(higher)] * len(names),
                strict=True,
            )
        )
    if higher is None and re.search(r"time|energy|cost|loss", names, re.IGNORECASE):
        higher = False
    if higher is None and re.search(r"/[sWJ]$|flops|fitness", names, re.IGNORECASE):
        higher = True
    if higher is None:
        raise ValueError(f"objective_higher_is_better is needed for the objective {names}")
    return {names: higher}


def require_supported(given: Mapping[str, Any]) -> None:
    others = [
        o for o in given["observers"] or [] if not isinstance(o, NVMLObserver | RegisterObserver)
    ]
    strategy = given["strategy"]
    refuse_unsupported(
        observers=[type(observer).__name__ for observer in others],
        strategy=not isinstance(strategy, str) and strategy,
        tune_params=[name for name in given["tune_params"] if name.startswith("nvml_")],
    )
    if strategy and strategy not in STRATEGIES:
        raise ValueError(f"strategy: {strategy!r} is none of {', '.join(STRATEGIES)}")
    if given["answer"] and len(given["answer"]) != len(given["arguments"]):
        raise TypeError("answer needs one entry for each of the arguments")
    if not given["tune_params"]:
        raise ValueError("tune_params needs at least one parameter")


class Tuning:
    """One call of tune_kernel. `given` holds its arguments by name."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        require_supported(given)
        self._given = given
        self._objectives = objectives_of(given)
        # The engine takes each value once, and its indices must be these.
        self._values = {
            n: list({plain(v): v for v in own}.values()) for n, own in given["tune_params"].items()
        }
        self._setup = Setup(given, self._values)
        self._device = None if given["simulation_mode"] else open_device(given["device"])
        header = {
            "device_name": self._device and self._device.target.name,
            "kernel_name": given["kernel_name"],
            "problem_size": "callable"
            if callable(given["problem_size"])
            else given["problem_size"],
            "tune_params_keys": list(self._values),
            "tune_params": self._values,
            "objective": next(iter(self._objectives)),
        }
        self._cache = Cache(given["cache"], header)
        address = self._device.target.address if self._device else ""
        self._recorder = Recorder(given, self._setup, self._cache, address)

    def run(self) -> tuple[list[Result], dict[str, Any]]:
        start = time.perf_counter()
        space = self._space()
        limits = self._limits(len(space))
        cached = {
            key: one
            for one in space
            if self._cache.results
            and (key := self._key(one)) in self._cache.results
            and self._is_current(key, one)
        }
        if self._device is None:
            self._simulate(list(cached), limits)
        else:
            for key in cached:
                self._recorder.add_cached(key)
            limits["budget"] -= len(cached)
            done = set(cached.values())
            if limits["budget"] > 0:
                self._search(self._device, [one for one in space if one not in done], limits)
        results = list(self._recorder.results.values())
        if limits["strategy"] == "exhaustive":
            results.sort(
                key=lambda result: [own.index(result[n]) for n, own in self._values.items()]
            )
        return results, self._environment(results, 1e3 * (time.perf_counter() - start))

    def _parameters(self, indices: Sequence[int]) -> Parameters:
        return {name: own[i] for (name, own), i in zip(self._values.items(), indices, strict=True)}

    def _is_current(self, key: str, indices: Sequence[int]) -> bool:
        stored = self._cache.results[key].get(SOURCE_KEY)
        return (
            not stored
            or not self._device
            or stored == self._setup.source_hash(self._parameters(indices))
        )

    def _key(self, indices: Sequence[int]) -> str:
        return key_of(self._parameters(indices).values())

    def _space(self) -> list[tuple[int, ...]]:
        given = self._given["restrictions"] or []
        restrictions = [given] if callable(given) or isinstance(given, str) else given
        rules = [rule_of(restriction, list(self._values)) for restriction in restrictions]
        sides = [name for name in self._setup.block_names if name in self._values]
        rules.append((lambda p: math.prod(p[name] for name in sides) <= MOST_THREADS, sides))
        space = configurations_of(self._values, rules)
        if not space:
            raise ValueError("no configuration passes the restrictions")
        return space

    def _limits(self, size: int) -> dict[str, Any]:
        strategy = STRATEGIES[self._given["strategy"] or "brute_force"]
        options = self._given["strategy_options"] or {}
        usual = {
            "exhaustive": size,
            "random": math.ceil(size * options.get("fraction", USUAL_FRACTION)),
            "model": size if "time_limit" in options else USUAL_EVALUATIONS,
        }
        return {
            "strategy": strategy,
            "budget": min(size, options.get("max_fevals") or usual[strategy]),
            "time_limit": options.get("time_limit"),
            "seed": self._given["seed"],
        }

    def _simulate(self, keys: list[str], limits: dict[str, Any]) -> None:
        if not keys:
            raise ValueError(
                f"simulation_mode needs a cache with results, and {self._cache.file} has none"
            )
        progress = Progress(False)
        with tempfile.TemporaryDirectory(prefix="hiptune-") as folder:
            file = Path(folder, "cache.json")
            file.write_text(
                self._cache.text({key: self._cache.results[key] for key in keys}), encoding="utf-8"
            )
            _native.replay(file, dict(limits), progress)
        for trial in progress.runs[0].trials:
            self._recorder.add_cached(key_of(self._setup.parameters_in(trial.parameters).values()))

    def _search(
        self, device: _native.Device, space: list[tuple[int, ...]], limits: dict[str, Any]
    ) -> None:
        given, setup = self._given, self._setup
        setup.load_arguments(device)
        tolerance = {"relative": RELATIVE_TOLERANCE, "absolute": given["atol"]}
        problem = setup.problem(self._parameters(space[0]), tolerance)
        answer = given["answer"] or [None] * len(given["arguments"])
        add_checks(problem, setup, device, answer, given["verify"], given["atol"])
        needs_energy = any(
            getattr(observer, "needs_energy", False) for observer in given["observers"] or []
        )
        options = limits | {
            "backend": device.target.backend,
            "device": device.index,
            "configurations": space,
            "compares_with_baseline": False,
            "contents": {name: buffer.memory.as_data() for name, buffer in setup.buffers.items()},
            "iters": given["iterations"],
            "cache": "warm",
            "statistic": "mean",
            "energy": "all" if needs_energy else "none",
        }
        progress = Progress(False, on_trial=self._recorder.add_trial)
        try:
            _native.tune(problem, options | self._objective_options(), progress)
            for trial in progress.runs[0].trials:
                self._recorder.add_trial(vars(trial))
        finally:
            self._cache.save()
        self._require_working_kernel(progress.runs[0].trials)

    def _objective_options(self) -> dict[str, Any]:
        name, higher = next(iter(self._objectives.items()))
        if (name, higher) == ("time", False):
            return {}

        def objective(scope: dict[str, Any]) -> Any:
            return self._recorder.measured(self._setup.parameters_in(scope), scope)[name]

        return {
            "metrics": {"hiptune_objective": objective},
            "objective": "max:" * higher + "hiptune_objective",
        }

    def _require_working_kernel(self, trials: Sequence[Any]) -> None:
        faulty = [trial for trial in trials if trial.status != "pruned"]
        if faulty and not passed(self._recorder.results.values()):
            raise _native.Error(f"no configuration ran: {faulty[0].message}\n{faulty[0].log}")

    def _environment(self, results: list[Result], milliseconds: float) -> dict[str, Any]:
        names, higher = list(self._objectives), list(self._objectives.values())
        best = (
            get_pareto_results(results, names, higher)
            if len(names) > 1
            else [get_best_config(results, names[0], higher[0])]
        )
        if not self._given["quiet"]:
            print(f"best by {' and '.join(names)}:", *map(self._recorder.describe, best), sep="\n")
        return {
            "device_name": self._cache.header["device_name"],
            "iterations": self._given["iterations"],
            "compiler_options": list(self._given["compiler_options"] or []),
            "best_config": best if len(names) > 1 else best[0],
            "total_compile_time": sum(result.get("compile_time", 0) for result in results),
            **{f"total_{name}": 0.0 for name in UNMEASURED},
            "overhead_time": 0.0,
            "execution_time": milliseconds,
        }


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Sequence[Any]],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    restrictions: Any = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Any = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: int | None = None,
    iterations: int = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: Any = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: Any = None,
    metrics: Mapping[str, Any] | None = None,
    simulation_mode: bool | None = None,
    parallel: Any = None,
    observers: Sequence[Any] | None = None,
    objective: Any = None,
    objective_higher_is_better: Any = None,
    objectives: Mapping[str, bool] | None = None,
    seed: int | None = None,
) -> tuple[list[Result], dict[str, Any]]:
    """Returns a dict for each configuration, and one that describes the run and its best."""
    return Tuning(dict(locals())).run()
