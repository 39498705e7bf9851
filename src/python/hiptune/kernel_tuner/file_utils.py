"""Writes results in T4, the format that auto-tuners exchange."""

import json
import os
import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from .. import _native
from ._files import replace_file
from ._formulas import plain
from .util import Result

INVALIDITIES = {
    None: "correct",
    "InvalidConfig": "constraints",
    "CompilationFailedConfig": "compile",
    "RuntimeFailedConfig": "runtime",
}
TIMES = {
    "compilation": "compile_time",
    "compilation_time": "compile_time",
    "framework": "framework_time",
    "search_algorithm": "strategy_time",
    "validation": "verification_time",
}
BOOKKEEPING = {*TIMES.values(), "benchmark_time", "times", "timestamp", "__error__"}


def write_json(name: str | os.PathLike[str], content: Mapping[str, Any]) -> None:
    file = Path(os.fspath(name).removesuffix(".json") + ".json")
    file.parent.mkdir(parents=True, exist_ok=True)
    earlier = file.read_bytes() if file.exists() else b""
    if earlier.strip() and not all(f'"{key}"'.encode() in earlier for key in content):
        raise ValueError(f"{file} exists, is of another kind, and would be overwritten")
    replace_file(file, json.dumps(content, indent=2, default=plain))


def t4_result(result: Result, tune_params: Mapping[str, Any], objective: str) -> dict[str, Any]:
    error = result.get("__error__")
    return {
        "timestamp": result["timestamp"],
        "configuration": {name: result[name] for name in tune_params},
        "times": {name: result[key] for name, key in TIMES.items()}
        | {"runtimes": result.get("times", [])},
        "invalidity": INVALIDITIES[error],
        "correctness": int(error is None),
        "measurements": [
            {"name": name, "value": value, "unit": "ms" if name == "time" else ""}
            for name, value in result.items()
            if error is None
            and value is not None
            and name not in tune_params
            and name not in BOOKKEEPING
        ],
        "objectives": [objective],
    }


def store_output_file(
    output_filename: str | os.PathLike[str],
    results: Sequence[Result],
    tune_params: Mapping[str, Any],
    objective: str = "time",
) -> None:
    rows = [t4_result(result, tune_params, objective) for result in results]
    write_json(
        output_filename,
        {"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results": rows},
    )


def store_metadata_file(metadata_filename: str | os.PathLike[str]) -> None:
    """Describes the first device, the system and hiptune's version."""
    target = _native.find_target({})
    environment = {
        "device_query": {"name": target.name, "architecture": target.architecture},
        "requirements": [f"hiptune=={metadata.version('hiptune')}"],
    }
    described = {"hardware": {"platform": platform.platform()}, "environment": environment}
    write_json(metadata_filename, {"schema_version": "1.0.0", "metadata": described})
