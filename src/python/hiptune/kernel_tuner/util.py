"""The markers of failed configurations, and the helpers that scripts use on results."""

import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

Result = dict[str, Any]


class ErrorConfig(str):
    """Stands in a result for its time. As text, it is the name of its class."""

    def __new__(cls, *_: Any) -> "ErrorConfig":
        return super().__new__(cls, cls.__name__)


class InvalidConfig(ErrorConfig):
    pass


class CompilationFailedConfig(ErrorConfig):
    pass


class RuntimeFailedConfig(ErrorConfig):
    pass


def passed(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if "__error__" not in result]


def get_best_config(
    results: Sequence[Result], objective: str, objective_higher_is_better: bool = False
) -> Result:
    """Returns the first result if all have failed."""
    choose = max if objective_higher_is_better else min
    return choose(passed(results), key=lambda result: result[objective], default=results[0])


def get_pareto_results(
    results: Sequence[Result], objectives: Sequence[str], objective_higher_is_better: Sequence[bool]
) -> list[Result]:
    """Returns the results that no other equals or beats by every objective."""
    signs = [-1 if higher else 1 for higher in objective_higher_is_better]

    def costs(result: Result) -> list[float]:
        return [sign * result[name] for sign, name in zip(signs, objectives, strict=True)]

    front: list[Result] = []
    for result in sorted(passed(results), key=costs):
        if not any(all(map(operator.le, costs(other), costs(result))) for other in front):
            front.append(result)
    return front


def get_config_string(
    params: Mapping[str, Any],
    keys: Collection[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> str:
    def entry(name: str, value: Any) -> str:
        unit = "" if isinstance(value, ErrorConfig) else (units or {}).get(name, "")
        return f"{name}={value:.3f}{unit}" if isinstance(value, float) else f"{name}={value}{unit}"

    return ", ".join(
        entry(name, value) for name, value in params.items() if name in (keys or params)
    )
