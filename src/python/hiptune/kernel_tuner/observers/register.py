"""Reports a kernel's registers."""

from collections.abc import Mapping


class RegisterObserver:
    """Adds `num_regs`, which is None on the cpu backend, to each result."""

    def observe(self, metrics: Mapping[str, float], _address: str) -> dict[str, float | None]:
        return {"num_regs": int(metrics["registers"]) if "registers" in metrics else None}
