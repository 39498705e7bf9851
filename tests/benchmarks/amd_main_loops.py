"""Counts the instructions in the GEMM's main loop, for each AMD chip with matrix cores."""

import re
from collections import Counter

from amd_code import amd_parser, compile_sample, disassembly

CORES = {"gfx90a": 2, "gfx942": 2, "gfx1100": 3, "gfx1201": 4}
TYPICAL = (
    "TILE_M=128 TILE_N=128 TILE_K=32 THREAD_M=8 THREAD_N=8 VECTOR=8 STAGES=2 SWIZZLE=1 GROUP=8 "
    "MIN_BLOCKS=1"
)
KINDS = {
    "matrix": r"v_(mfma|wmma)",
    "vector": r"v_(?!mfma|wmma)",
    "bytes": r"\w*(_[uib]8|_[us]?byte)(_|\b)|.*BYTE_\d",
    "waits": r"s_wait",
    "spills": r"scratch_|buffer_(load|store)",
}
#: An instruction has its address, its text, and the address that it may branch to.
Instruction = tuple[int, str, int | None]


def instructions_of(listing: str) -> list[Instruction]:
    found: list[Instruction] = []
    start = 0
    for line in listing.splitlines():
        if label := re.match(r"([0-9a-f]+) <", line):
            start = int(label[1], 16)
        elif parts := re.match(r"\s+(.*?)\s*// ([0-9A-F]+):.*?(?:<\w+\+(0x\w+)>)?$", line):
            found.append(
                (int(parts[2], 16), parts[1], start + int(parts[3], 16) if parts[3] else None)
            )
    return found


def main_loop(code: bytes) -> list[str]:
    """Returns the largest loop that reads shared memory."""
    instructions = instructions_of(disassembly(code))
    place = {address: i for i, (address, _, _) in enumerate(instructions)}

    def successors(i: int) -> list[int]:
        _, text, target = instructions[i]
        follows = (
            []
            if text.startswith(("s_branch", "s_endpgm")) or i + 1 == len(instructions)
            else [i + 1]
        )
        return follows + ([place[target]] if target is not None else [])

    def reached_from(first: int, edges: dict[int, list[int]]) -> set[int]:
        seen, pending = set(), [first]
        while pending:
            for other in edges.get(pending.pop(), []):
                if other not in seen:
                    seen.add(other)
                    pending.append(other)
        return seen

    forward = {i: successors(i) for i in range(len(instructions))}
    backward: dict[int, list[int]] = {}
    for i, others in forward.items():
        for other in others:
            backward.setdefault(other, []).append(i)
    reads = {i for i, (_, text, _) in enumerate(instructions) if re.match("ds_(read|load)", text)}

    def cycle_through(first: int, within: set[int]) -> set[int]:
        both = ({i: edges.get(i, []) for i in within} for edges in (forward, backward))
        return within.intersection(*(reached_from(first, edges) for edges in both))

    loop, first = max(
        ((cycle_through(i, set(forward)), i) for i in reads), key=lambda one: len(one[0])
    )
    # The loops inside it that load run only at a matrix's edge, and so does what leads to them.
    for head in {o for i in loop for o in forward[i] if o <= i}:
        nested = cycle_through(head, loop - reads)
        if any(instructions[i][1].startswith("global_load") for i in nested):
            loop -= nested
    return [instructions[i][1] for i in sorted(cycle_through(first, loop))]


def count(code: bytes) -> Counter[str]:
    return Counter(
        kind for text in main_loop(code) for kind, form in KINDS.items() if re.match(form, text)
    )


def main() -> None:
    flags = amd_parser(__doc__)
    flags.add_argument(
        "--sample", type=int, default=8, help="random 16-bit GEMMs for each chip and type"
    )
    options = flags.parse_args()
    typical = " ".join(f"--set {value}" for value in TYPICAL.split())
    for chip, core in CORES.items():
        common = f"--arch {chip} --set SPLIT_K=1"
        for case in ("xgemm --precision 16 --size transA=112", "xgemm --precision 16", "xgemm_fp8"):
            (code,) = compile_sample(
                options, f"{case} {common} --set MATRIX_CORE={core} {typical}"
            ).objects
            own = count(code)
            ratio = own["vector"] / own["matrix"]
            print(f"{chip:8}{case:40}{ratio:5.2f} vector per matrix instruction; {dict(own)}")
        for precision in ("16", "bf16") if options.sample else ():
            sample = compile_sample(
                options, f"xgemm --precision {precision} {common} --budget {options.sample}"
            )
            counts = [count(code) for code in sample.objects]
            having = {kind: sum(own[kind] > 0 for own in counts) for kind in ("bytes", "spills")}
            print(f"{chip:8}of {len(counts)} in {precision}, so many loops have: {having}")


if __name__ == "__main__":
    main()
