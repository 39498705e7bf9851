"""The wheel's command, and the searches of problem files."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import hiptune
import pytest

from kernels import CASES

PACKAGE = Path(hiptune.__file__).parent
SMALL = {"BLOCK": [64, 128], "ITEMS": 1}


def test_the_programs_take_their_libraries_from_the_wheel() -> None:
    for program in (
        "bin/hiptune",
        "libexec/hiptune/hiptune-compile-cpu",
        "libexec/hiptune/hiptune-measure-cpu",
    ):
        listing = subprocess.check_output(["ldd", PACKAGE / program], text=True)
        outside = [
            name
            for name, file in re.findall(r"(\w\S*)\.so\S* => (\S+)", listing)
            if str(PACKAGE) not in file
        ]
        assert "libfmt" in listing and set(outside) <= {
            "libc",
            "libm",
            "libz",
            "libgcc_s",
            "libstdc++",
        }


def test_the_command_reads_what_python_saves() -> None:
    results = hiptune.tune(
        CASES / "scale.json",
        backend="cpu",
        sizes={"n": 256},
        values=SMALL,
        metrics={"threads": "BLOCK", "room": lambda row: 1024 // row["threads"]},
        objective=("max:threads", "max:room"),
    )
    assert results.best and results.best.metrics["room"] == 8
    assert [trial.parameters["BLOCK"] for trial in results.pareto_front] == [128, 64]
    results.save("out.json")
    command = [
        str(Path(sys.executable).with_name("hiptune")),
        "report",
        "out.json",
        "--format",
        "md",
    ]
    assert "Pareto front of threads and room" in subprocess.check_output(command, text=True)
    assert hiptune.Results.read("out.json").to_dict() == results.to_dict()


def test_a_sweep_takes_a_list_or_a_file(capsys: pytest.CaptureFixture[str]) -> None:
    Path("shapes.csv").write_text("n\n64\n200\n")
    for shapes in ([{"n": 64}, {"n": 200}], "shapes.csv"):
        runs = hiptune.sweep(
            CASES / "scale.json", shapes, backend="cpu", values=SMALL, progress=True
        )
        assert [run.sizes["n"] for run in runs if run.best] == [64, 200]
    assert capsys.readouterr().err.count("hiptune: scale on host CPU") == 4


def test_built_in_tuners_and_their_faults() -> None:
    assert {"xgemm", "spmv"} <= set(hiptune.tuners())
    assert hiptune.tune("xaxpy", backend="cpu", budget=1, sizes={"n": 64}).verified
    with pytest.raises(hiptune.InputError, match="^sizes: .*'q'"):
        hiptune.tune("xaxpy", backend="cpu", sizes={"q": 1})
    with pytest.raises(hiptune.InputError, match="spmv has no flag 'file'"):
        hiptune.tune("spmv", flags={"file": "a.mtx"})


def test_the_readme_example_has_ten_lines_and_is_the_tested_one() -> None:
    readme = (CASES.parents[1] / "README.md").read_text()
    example = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)[0]
    assert len([line for line in example.splitlines() if line]) <= 10
    on_host = example.replace("hiptune, torch", "hiptune, numpy").replace(
        'torch.randn(1 << 24, device="cuda")', 'numpy.arange(99, dtype="f")'
    )
    scope: dict[str, Any] = {}
    exec(on_host.replace("torch.", "numpy."), scope)
    assert (scope["y"] == 2 * scope["x"]).all()


def test_python_has_every_option_of_the_table() -> None:
    from hiptune._options import SweepOptions

    assert SweepOptions.__optional_keys__ == {*hiptune._native.option_keywords, "progress"}
    runs = hiptune.sweep("xaxpy", ranges={"n": [64, 128]}, budget=1, iters_inner=2, backend="cpu")
    assert [run.sizes["n"] for run in runs] == [64, 128]
    with pytest.raises(hiptune.InputError, match=r"^time_limit: it must be positive"):
        hiptune.tune("xaxpy", time_limit=-1)
    with pytest.raises(TypeError, match="budget cannot be 'x'"):
        hiptune.tune("xaxpy", budget="x")  # type: ignore[arg-type]
