"""Turns the engine's trials into Kernel Tuner's results."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from ._cache import SOURCE_KEY, Cache, key_of
from ._formulas import Parameters, evaluate
from ._setup import Setup
from .util import CompilationFailedConfig, Result, RuntimeFailedConfig, get_config_string

UNITS = {"time": "ms", "nvml_energy": "J", "nvml_power": "W", "temperature": "C"}
#: Many configurations are at work at once here, so these have no value of their own.
UNMEASURED = ("verification_time", "benchmark_time", "strategy_time", "framework_time")


def other_times(metrics: Mapping[str, Any]) -> Result:
    return {"compile_time": metrics.get("compile_time", 0.0)} | dict.fromkeys(UNMEASURED, 0.0)


class Recorder:
    def __init__(self, given: Mapping[str, Any], setup: Setup, cache: Cache, address: str) -> None:
        self._given = given
        self._setup = setup
        self._cache = cache
        self._address = address
        self._observers: Sequence[Any] = given["observers"] or []
        self._shown = [*given["tune_params"], *UNITS, "num_regs", *(given["metrics"] or {})]
        #: The results that the call returns, by their keys in the cache.
        self.results: dict[str, Result] = {}

    def measured(self, parameters: Parameters, metrics: Mapping[str, Any]) -> Result:
        result = parameters | {"time": metrics["time"], "times": [metrics["time"]]}
        result |= other_times(metrics)
        for observer in self._observers:
            result |= observer.observe(metrics, self._address)
        return self._with_metrics(result)

    def add_cached(self, key: str) -> None:
        result = {name: one for name, one in self._cache.results[key].items() if name != SOURCE_KEY}
        self._add(key, result if "__error__" in result else self._with_metrics(result))

    def add_trial(self, trial: Mapping[str, Any]) -> None:
        """Takes a new trial, or one whose verdict the final round has changed."""
        parameters = self._setup.parameters_in(trial["parameters"])
        key = key_of(parameters.values())
        if key in self.results and ("__error__" in self.results[key]) == (trial["status"] != "ok"):
            return
        if trial["status"] == "ok":
            result = self.measured(parameters, trial["metrics"])
        else:
            result = self._failed(parameters, trial)
        result |= other_times(trial["metrics"]) | {"timestamp": str(datetime.now(UTC))}
        self._cache.add(
            key, result, self._setup.source_hash(parameters) if self._cache.file else ""
        )
        self._add(key, result)

    def describe(self, result: Result) -> str:
        return get_config_string(result, self._shown, UNITS)

    def _failed(self, parameters: Parameters, trial: Mapping[str, Any]) -> Result:
        status, described = trial["status"], get_config_string(parameters)
        if status == "wrong_result" and (self._given["answer"] or self._given["verify"]):
            raise RuntimeError(
                f"Kernel result verification failed for: {described}: {trial['message']}"
            )
        if self._given["verbose"] and not self._given["quiet"]:
            print(f"skipping {described}: {trial['message']}")
        error = (
            CompilationFailedConfig()
            if status in ("pruned", "compile_failed")
            else RuntimeFailedConfig()
        )
        return parameters | {"time": error, "__error__": error}

    def _with_metrics(self, result: Result) -> Result:
        for name, formula in (self._given["metrics"] or {}).items():
            result[name] = evaluate(formula, result)
        return result

    def _add(self, key: str, result: Result) -> None:
        self.results[key] = result
        if not self._given["quiet"] and "__error__" not in result:
            print(self.describe(result))
