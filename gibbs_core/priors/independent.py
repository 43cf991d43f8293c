"""Priors that give every coordinate the same distribution, independently."""

from dataclasses import dataclass
from math import lgamma, log, pi
from typing import Any

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.components import control
from gibbs_core.errors import GibbsError
from gibbs_core.priors.base import Prior


def _centre() -> Any:
    return control(0.0, "Prior centre", -10, 10, step=0.1, open_ended=True)


def _spread(default: float, label: str) -> Any:
    return control(default, label, 0.01, 100, log=True, open_ended=True)


def _require_positive(value: float, what: str) -> None:
    if value <= 0:
        raise GibbsError(f"The prior's {what} must be above 0, not {value:g}.")


@dataclass(frozen=True)
class Flat(Prior):
    key = "flat"
    label = "Flat"
    help = "Every value is equally plausible, so the loss alone shapes the posterior."
    proper = False

    def formula(self) -> str:
        return r"\text{flat}"

    def log_density(self, thetas: Array) -> Array:
        return np.zeros(np.shape(thetas)[:-1])


@dataclass(frozen=True)
class Normal(Prior):
    mean: float = _centre()
    sd: float = _spread(6.0, "Prior standard deviation")

    key = "normal"
    label = "Normal"
    help = "Pulls towards its centre, and harder the farther the data lie from it."

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_positive(self.sd, "standard deviation")

    def formula(self) -> str:
        return rf"\mathrm{{N}}({self.mean:g},\, {self.sd:g}^2)"

    def log_density(self, thetas: Array) -> Array:
        z = (thetas - self.mean) / self.sd
        return np.sum(-z * z / 2 - log(self.sd) - log(2 * pi) / 2, axis=-1)

    def draw(self, rng: np.random.Generator, count: int, d: int) -> Array:
        return rng.normal(self.mean, self.sd, (count, d))


@dataclass(frozen=True)
class Laplace(Prior):
    mean: float = _centre()
    scale: float = _spread(1.0, "Prior scale")

    key = "laplace"
    label = "Laplace"
    help = "Peaked at its centre, with a pull that stays the same at any distance."

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_positive(self.scale, "scale")

    def formula(self) -> str:
        return rf"\mathrm{{Laplace}}({self.mean:g},\, {self.scale:g})"

    def log_density(self, thetas: Array) -> Array:
        return np.sum(-np.abs(thetas - self.mean) / self.scale - log(2 * self.scale), axis=-1)

    def draw(self, rng: np.random.Generator, count: int, d: int) -> Array:
        return rng.laplace(self.mean, self.scale, (count, d))


@dataclass(frozen=True)
class StudentT(Prior):
    mean: float = _centre()
    scale: float = _spread(1.0, "Prior scale")
    df: float = control(3.0, "Degrees of freedom", 1, 30, step=1)

    key = "student-t"
    label = "Student-t"
    help = "Heavy tails let it give way when the data disagree."

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_positive(self.scale, "scale")
        _require_positive(self.df, "degrees of freedom")

    def formula(self) -> str:
        return rf"t_{{{self.df:g}}}({self.mean:g},\, {self.scale:g})"

    def log_density(self, thetas: Array) -> Array:
        z = (thetas - self.mean) / self.scale
        half = (self.df + 1) / 2
        constant = lgamma(half) - lgamma(self.df / 2) - log(self.df * pi) / 2 - log(self.scale)
        return np.sum(constant - half * np.log1p(z * z / self.df), axis=-1)

    def draw(self, rng: np.random.Generator, count: int, d: int) -> Array:
        return self.mean + self.scale * rng.standard_t(self.df, (count, d))


@dataclass(frozen=True)
class Uniform(Prior):
    low: float = control(-3.0, "Lowest value", -10, 10, step=0.1, open_ended=True)
    high: float = control(3.0, "Highest value", -10, 10, step=0.1, open_ended=True)

    key = "uniform"
    label = "Uniform"
    help = "Rules out everything beyond its ends. No amount of data brings those values back."

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low >= self.high:
            raise GibbsError(
                f"The prior's lowest value ({self.low:g}) must be below its highest "
                f"({self.high:g})."
            )

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def formula(self) -> str:
        return rf"\mathrm{{Uniform}}({self.low:g},\, {self.high:g})"

    def log_density(self, thetas: Array) -> Array:
        inside = (thetas >= self.low) & (thetas <= self.high)
        return np.sum(np.where(inside, -log(self.high - self.low), -np.inf), axis=-1)

    def draw(self, rng: np.random.Generator, count: int, d: int) -> Array:
        return rng.uniform(self.low, self.high, (count, d))
