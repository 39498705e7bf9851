"""What the AMD benchmarks share: compiling with a chosen hiprtc, and reading the code objects."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Json, parser


def amd_parser(description: str | None) -> argparse.ArgumentParser:
    flags = parser(description)
    flags.add_argument(
        "--hiprtc", default=ROOT / "build/rocm/lib/libhiprtc.so.6", help="'' is the system's"
    )
    return flags


@dataclass
class Compiled:
    trials: list[Json]
    #: These are the tuner's code objects, in no order.
    objects: list[bytes]


def compile_sample(
    options: argparse.Namespace, arguments: str, environment: Mapping[str, str] | None = None
) -> Compiled:
    """Runs `hiptune check` with one worker and an empty cache, and takes the code from that."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "results.json")
        own = {"XDG_CACHE_HOME": folder, "LD_PRELOAD": str(options.hiprtc), **(environment or {})}
        command = [
            options.hiptune,
            "check",
            *arguments.split(),
            "--strategy=random",
            "--threads=1",
            "--output",
            output,
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | own)
        objects = []
        for file in Path(folder).glob("hiptune/*/*"):
            content = file.read_bytes()
            # The code's length stands before it.
            start = content.index(b"\x7fELF")
            if b"flush_cache" not in content:
                objects.append(
                    content[start : start + int.from_bytes(content[start - 8 : start], "little")]
                )
        return Compiled(json.loads(output.read_text())["hiptune"]["trials"], objects)


def disassembly(code: bytes) -> str:
    return subprocess.check_output(["llvm-objdump-19", "--disassemble", "-"], input=code).decode()


def text_section(code: bytes) -> bytes:
    command = ["llvm-objcopy-19", "--only-section=.text", "--output-target=binary", "-", "-"]
    return subprocess.check_output(command, input=code)
