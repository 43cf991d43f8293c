"""Ways to choose the learning rate η. `RATES` lists them for menus and links."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gibbs_core.arrays import Array
from gibbs_core.components import Component, Registry, control
from gibbs_core.errors import GibbsError
from gibbs_core.priors.base import Prior
from gibbs_core.problem import Problem

if TYPE_CHECKING:
    from gibbs_core.truth import Truth


@dataclass(frozen=True)
class RateChoice:
    eta: float
    #: The Monte Carlo standard error of `eta`.
    error: float = 0.0
    #: One sentence on how it was chosen.
    note: str = ""
    #: False when no η does what the method asks, and `eta` is only the nearest it came.
    reached: bool = True


@dataclass(frozen=True)
class Rate(Component):
    @classmethod
    def unavailable(cls, problem: Problem, prior: Prior, truth: "Truth | None") -> str | None:
        """Why the method does not apply, and what to pick. Neither fits nor samples."""
        return None

    def choose(
        self,
        problem: Problem,
        prior: Prior,
        *,
        level: float = 0.95,
        seed: int = 0,
        truth: "Truth | None" = None,
        curve_features: Array | None = None,
    ) -> RateChoice:
        raise NotImplementedError

    def choosing(
        self,
        problem: Problem,
        prior: Prior,
        *,
        level: float = 0.95,
        seed: int = 0,
        truth: "Truth | None" = None,
        curve_features: Array | None = None,
    ) -> Iterator[float | RateChoice]:
        """Yields the share of the work done, any number of times, and last the choice."""
        yield self.choose(
            problem, prior, level=level, seed=seed, truth=truth, curve_features=curve_features
        )


@dataclass(frozen=True)
class Fixed(Rate):
    eta: float = control(1.0, "Learning rate η", 0.01, 100, log=True, open_ended=True, name="eta")

    key = "fixed"
    label = "Set by hand"
    help = "A larger η trusts the data more and narrows the posterior."

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.eta <= 0:
            raise GibbsError(f"The learning rate η must be above 0, not {self.eta:g}.")

    def choose(self, problem: Problem, prior: Prior, **context: object) -> RateChoice:
        return RateChoice(self.eta)


RATES: Registry[Rate] = Registry(Fixed)
