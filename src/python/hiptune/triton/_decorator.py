"""The decorator, and how it takes the place of Triton's."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

from .._kernel import names_of
from .._options import FilePath, Options, require_known
from .._reference import ReferenceFunction
from . import _insides
from ._autotuner import Autotuner
from ._problem import Settings


def autotune(
    configs: Any,
    key: Any,
    prune_configs_by: Mapping[str, Any] | None = None,
    reset_to_zero: Iterable[str] | None = None,
    restore_value: Iterable[str] | None = None,
    pre_hook: Callable[..., Any] | None = None,
    post_hook: Callable[..., Any] | None = None,
    warmup: int | None = None,
    rep: int | None = None,
    use_cuda_graph: bool = False,
    do_bench: Callable[..., Any] | None = None,
    cache_results: bool = False,
    *,
    reference: ReferenceFunction | None = None,
    workspaces: str | Iterable[str] = (),
    ranges: Mapping[str, Sequence[float]] | None = None,
    tolerance: Mapping[str, float | Mapping[str, float]] | None = None,
    database: FilePath | None = None,
    options: Options | None = None,
) -> Callable[[Any], Autotuner]:
    """Takes the arguments of triton.autotune. docs/triton.md describes the others."""
    require_known(options or {}, Options)
    settings = Settings(
        reference=reference,
        workspaces=names_of(workspaces),
        ranges=dict(ranges or {}),
        tolerance=dict(tolerance or {}),
        database=os.path.abspath(database) if database else None,
        options=dict(options or {}),
    )

    def decorate(kernel: Any) -> Autotuner:
        return Autotuner(
            kernel,
            settings,
            configs=configs,
            key=key,
            prune_configs_by=prune_configs_by,
            reset_to_zero=reset_to_zero,
            restore_value=restore_value,
            pre_hook=pre_hook,
            post_hook=post_hook,
            warmup=warmup,
            rep=rep,
            use_cuda_graph=use_cuda_graph,
            do_bench=do_bench,
            cache_results=cache_results,
        )

    return decorate


def install(database: FilePath | None = None, **options: Unpack[Options]) -> None:
    """Makes triton.autotune ours, for the kernels that are defined from now on."""
    require_known(options, Options)
    path = os.path.abspath(database) if database else None
    _insides.replace_autotune(functools.partial(autotune, database=path, options=options))
