"""Kernel Tuner's strategies by name. hiptune's own model stands in for all that are guided."""

GUIDED = (
    "adaptive_tabu_greywolf basinhopping bayes_opt diff_evo dual_annealing firefly_algorithm "
    "genetic_algorithm greedy_ils greedy_mls hybrid_vndx minimize mls nsga2 nsga3 "
    "ordered_greedy_mls pso pyatf_strategies simulated_annealing skopt"
)
#: hiptune's strategy for each name.
STRATEGIES = {"brute_force": "exhaustive", "random_sample": "random"} | dict.fromkeys(
    GUIDED.split(), "model"
)


def __getattr__(name: str) -> str:
    """Scripts also name a strategy by its module, as in `strategies.minimize`."""
    if name not in STRATEGIES:
        raise AttributeError(f"hiptune.kernel_tuner has no strategy {name!r}")
    return name
