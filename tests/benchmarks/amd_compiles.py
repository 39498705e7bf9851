"""Compiles a sample of every tuner with hiprtc's whole header and with the lean one, in turns."""

import statistics

from amd_code import amd_parser, compile_sample, text_section
from harness import ROOT

CASES = [file.stem for file in sorted(ROOT.glob("tuners/**/*.json"))]
CASES += ["xgemm --precision 16", "xgemm --precision 3232", "xdot --precision bf16"]


def main() -> None:
    flags = amd_parser(__doc__)
    flags.add_argument("--arch", default="gfx942")
    flags.add_argument("--sample", type=int, default=6)
    flags.add_argument("--cases", nargs="+", default=CASES)
    options = flags.parse_args()
    differences = 0
    for case in options.cases:
        arguments = f"{case} --arch {options.arch} --budget {options.sample}"
        both = [compile_sample(options, arguments, own) for own in ({"HIPTUNE_WHOLE_HEADER": "1"}, {})]
        whole, lean = (statistics.median(t["compile_ms"] for t in one.trials if t["compile_ms"]) for one in both)
        texts = [sorted(map(text_section, one.objects)) for one in both]
        is_same = any(texts[0]) and texts[0] == texts[1]
        differences += not is_same
        verdict = "the same code" if is_same else "OTHER CODE"
        print(f"{case:24}{whole:6.0f} ms, {lean:5.0f} ms lean, {whole / lean:4.1f} times; {verdict}", flush=True)
    raise SystemExit(differences > 0)


if __name__ == "__main__":
    main()
