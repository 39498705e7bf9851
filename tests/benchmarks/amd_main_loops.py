"""Counts the instructions in the GEMM's main loop, for each AMD chip with matrix cores."""

import re
from collections import Counter

from amd_code import amd_parser, compile_sample, disassembly

CORES = {"gfx90a": 2, "gfx942": 2, "gfx1100": 3, "gfx1201": 4}
TYPICAL = "TILE_M=128 TILE_N=128 TILE_K=32 THREAD_M=8 THREAD_N=8 VECTOR=8 STAGES=2 SWIZZLE=1 GROUP=8 MIN_BLOCKS=1"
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
            found.append((int(parts[2], 16), parts[1], start + int(parts[3], 16) if parts[3] else None))
    return found


def main_loop(code: bytes) -> list[str]:
    """Returns the largest loop that has a barrier."""
    instructions = instructions_of(disassembly(code))
    place = {address: i for i, (address, _, _) in enumerate(instructions)}

    def successors(i: int) -> list[int]:
        _, text, target = instructions[i]
        follows = [] if text.startswith(("s_branch", "s_endpgm")) or i + 1 == len(instructions) else [i + 1]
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
    barriers = [i for i, (_, text, _) in enumerate(instructions) if text.startswith("s_barrier")]
    loop = max((reached_from(i, forward) & reached_from(i, backward) for i in barriers), key=len)
    # The loops inside it that load are left out. They run only at the edge of a matrix.
    inner = {i: [o for o in forward[i] if o in loop] for i in loop if i not in barriers}
    heads = {o for i in inner for o in inner[i] if o <= i}
    inner_back = {i: [o for o in backward[i] if o in inner] for i in inner}
    for head in heads & set(inner):
        nested = reached_from(head, inner) & reached_from(head, inner_back)
        if any(instructions[i][1].startswith("global_load") for i in nested):
            loop -= nested
    return [instructions[i][1] for i in sorted(loop)]


def count(code: bytes) -> Counter[str]:
    return Counter(kind for text in main_loop(code) for kind, form in KINDS.items() if re.match(form, text))


def main() -> None:
    flags = amd_parser(__doc__)
    flags.add_argument("--sample", type=int, default=8, help="random 16-bit GEMMs for each chip and type")
    options = flags.parse_args()
    typical = " ".join(f"--set {value}" for value in TYPICAL.split())
    for chip, core in CORES.items():
        common = f"--arch {chip} --set SPLIT_K=1"
        for case in ("xgemm --precision 16 --size transA=112", "xgemm --precision 16", "xgemm_fp8"):
            own = count(compile_sample(options, f"{case} {common} --set MATRIX_CORE={core} {typical}").objects[0])
            print(f"{chip:8}{case:40}{own['vector'] / own['matrix']:5.2f} vector per matrix instruction; {dict(own)}", flush=True)
        for precision in ("16", "bf16") if options.sample else ():
            sample = compile_sample(options, f"xgemm --precision {precision} {common} --budget {options.sample}")
            counts = [count(code) for code in sample.objects]
            print(
                f"{chip:8}of {len(counts)} in {precision}, {sum(own['bytes'] > 0 for own in counts)} have byte "
                f"operations, and {sum(own['spills'] > 0 for own in counts)} spill there",
                flush=True,
            )


if __name__ == "__main__":
    main()
