"""Compiles a sample of every tuner with hiprtc's whole header and with the lean one, in turns."""

import statistics
import subprocess
import tempfile

from amd_code import Compiled, amd_parser, compile_sample, text_section
from harness import ROOT

CASES = [file.stem for file in sorted(ROOT.glob("tuners/**/*.json"))]
CASES += ["xgemm --precision 16", "xgemm --precision 3232", "xdot --precision bf16"]
WHOLE = {"HIPTUNE_WHOLE_HEADER": "1"}


def typical_ms(rounds: list[Compiled]) -> float:
    """Returns the geometric mean over configurations, each at its quickest of the rounds."""
    times = ([trial["compile_ms"] for trial in one.trials if trial["compile_ms"]] for one in rounds)
    return statistics.geometric_mean(min(own) for own in zip(*times, strict=True))


def main() -> None:
    flags = amd_parser(__doc__)
    flags.add_argument("--arch", default="gfx942")
    flags.add_argument("--sample", type=int, default=6)
    flags.add_argument("--rounds", type=int, default=1)
    flags.add_argument("--cases", nargs="+", default=CASES)
    flags.add_argument(
        "--before", help="a commit whose kernels also take turns, with the whole header"
    )
    options = flags.parse_args()
    differences = 0
    with tempfile.TemporaryDirectory() as earlier:
        if options.before:
            archive = subprocess.check_output(
                ["git", "archive", options.before, "kernels", "tuners"], cwd=ROOT
            )
            subprocess.run(["tar", "--extract", "--directory", earlier], input=archive, check=True)
        for case in options.cases:
            name, _, own = case.partition(" ")
            arguments = f"{own} --arch {options.arch} --budget {options.sample}"
            ways = [(name, {}), (name, WHOLE)]
            ways += [(f"{earlier}/tuners/{name}.json", WHOLE)] if options.before else []
            rounds = [
                [
                    compile_sample(options, f"{problem} {arguments}", variables)
                    for problem, variables in ways
                ]
                for _ in range(options.rounds)
            ]
            lean, *others = (typical_ms([one[way] for one in rounds]) for way in range(len(ways)))
            texts = [sorted(map(text_section, one.objects)) for one in rounds[0][:2]]
            is_same = any(texts[0]) and texts[0] == texts[1]
            differences += not is_same
            ratios = "; ".join(
                f"{label} {ms:.0f} ms, {ms / lean:.2f} times"
                for label, ms in zip(("whole", "before"), others, strict=False)
            )
            print(
                f"{case:24}lean {lean:.0f} ms; {ratios}; {'the same' if is_same else 'OTHER'} code",
                flush=True,
            )
    raise SystemExit(differences > 0)


if __name__ == "__main__":
    main()
