"""Configurations a second: one process, and four ranks of which three only compile."""

from harness import Run, parser, run_hiptune, sizes

MPIRUN = ("mpirun", "-n", "4", "--bind-to", "none", "--oversubscribe")
SEARCH = ("--strategy", "random", "--budget", "300", "--no-cache")


def rate(run: Run) -> float:
    return float(len(run.results["trials"]) / run.results["seconds"]["wall"])


def main() -> None:
    program = parser(__doc__).parse_args().hiptune
    tune = ("tune", "xgemm", *sizes(m=2048, n=2048, k=2048), *SEARCH)
    ranks = rate(run_hiptune(program, *tune, "--mpi", launcher=MPIRUN))
    alone = rate(run_hiptune(program, *tune))
    print(f"{alone:.1f} a second alone, {ranks:.1f} under mpirun: {ranks / alone:.1%}")


if __name__ == "__main__":
    main()
