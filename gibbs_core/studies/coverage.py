"""How often a method's sets hold the truth, over fresh data sets."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.calibration.work import Work, finish
from gibbs_core.dataset import Dataset
from gibbs_core.errors import GibbsError
from gibbs_core.experiment import Experiment
from gibbs_core.priors.base import Prior
from gibbs_core.rates import Question
from gibbs_core.regions import ellipse, intervals, simultaneous_band
from gibbs_core.studies.methods import Method

#: One set on one data set. `covered` is 1, 0, or NaN if the method gave no set.
OUTCOME = np.dtype([(name, float) for name in ("lower", "upper", "width", "covered", "eta")])

JOINT, BAND = "joint region", "whole curve"
POINTWISE, MIDDLE = "whole curve, pointwise band", "middle of the curve"


class Tally(NamedTuple):
    """Means over the data sets that gave a set, with their standard errors."""

    count: int  # type: ignore[assignment]
    failed: int
    coverage: float
    coverage_error: float
    width: float
    width_error: float


def tally(outcomes: np.ndarray) -> Tally:
    given = outcomes[np.isfinite(outcomes["covered"])]
    count, failed = len(given), len(outcomes) - len(given)
    if not count:
        return Tally(0, failed, np.nan, np.nan, np.nan, np.nan)
    coverage = float(given["covered"].mean())
    return Tally(
        count, failed, coverage, float(share_error(coverage, count)), *mean_error(given["width"])
    )


def share_error(share: float | Array, count: int | Array) -> float | Array:
    """The binomial standard error. One more hit and miss keep it above 0 when all agree."""
    eased = (share * count + 1) / (count + 2)
    return np.sqrt(eased * (1 - eased) / count)


def mean_error(values: Array) -> tuple[float, float]:
    """The mean and its standard error."""
    spread = values.std(ddof=1) if len(values) > 1 else np.nan
    return float(values.mean()), float(spread / sqrt(len(values)))


def quantities(experiment: Experiment, names: tuple[str, ...]) -> tuple[str, ...]:
    """What the sets are for, given the names of the coordinates."""
    if experiment.basis.is_curve:
        return BAND, POINTWISE, MIDDLE
    return names if len(names) == 1 else (*names, JOINT)


@dataclass(frozen=True)
class Trial:
    """Called with a seed, it draws that data set and gives an `OUTCOME` for each of `quantities`.

    A band's `lower` and `upper` are its distances from the true curve where it comes nearest to
    missing. The joint region has neither, and its `width` is its area.
    """

    experiment: Experiment
    prior: Prior
    method: Method
    n: int
    level: float = 0.95
    draws: int = 2000

    def __call__(self, seed: int) -> np.ndarray:
        return finish(self.work(seed))

    def work(self, seed: int) -> Work[np.ndarray]:
        experiment = self.experiment
        data, truth = experiment.dataset(self.n, seed), experiment.truth(self.n)
        problem = experiment.problem(data)
        features = experiment.curve_features(data) if experiment.basis.is_curve else None
        outcomes = np.full(len(quantities(experiment, problem.names)), np.nan, OUTCOME)
        question = Question(problem, self.prior, self.level, seed, truth, features)
        try:
            draws, eta = yield from self.method.drawing(question, self.draws)
        except GibbsError:
            return outcomes
        if features is None:
            self._judge_coordinates(outcomes, draws, self.target(data))
        else:
            self._judge_curve(outcomes, draws @ features.T, self.target(data))
        outcomes["eta"] = eta
        return outcomes

    def target(self, data: Dataset) -> Array:
        """θ*, or for a curve the values along it of the best curve that the basis can make."""
        truth = self.experiment.truth(self.n)
        if truth is not None and truth.theta is not None:
            is_curve = self.experiment.basis.is_curve
            return self.experiment.curve_features(data) @ truth.theta if is_curve else truth.theta
        if truth is not None and self.experiment.basis.is_ladder:
            return truth.curve(self.experiment.curve_points(data))
        raise GibbsError("Coverage needs a true θ, and these data have none: pick simulated data.")

    def _judge_coordinates(self, outcomes: np.ndarray, draws: Array, theta: Array) -> None:
        for j, (lower, upper) in enumerate(intervals(draws, self.level)):
            outcomes[j] = lower, upper, upper - lower, lower <= theta[j] <= upper, np.nan
        if len(theta) > 1:
            try:
                region = ellipse(draws, self.level)
            except GibbsError:
                return
            outcomes[-1] = np.nan, np.nan, region.area, region.contains(theta), np.nan

    def _judge_curve(self, outcomes: np.ndarray, curves: Array, target: Array) -> None:
        gaps = curves - target
        pointwise = intervals(gaps, self.level).T
        middle = pointwise[:, len(target) // 2, None]
        for k, (lower, upper) in enumerate(
            (simultaneous_band(gaps, self.level), pointwise, middle)
        ):
            at = np.argmax(np.abs(lower + upper) / (upper - lower + np.finfo(float).tiny))
            width = np.mean(upper - lower)
            outcomes[k] = lower[at], upper[at], width, lower[at] <= 0 <= upper[at], np.nan
