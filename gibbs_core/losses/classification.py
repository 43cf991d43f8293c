"""Convex losses for labels y = ±1."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from gibbs_core.arrays import Array
from gibbs_core.dataset import Response
from gibbs_core.losses.base import Loss, Shape


@dataclass(frozen=True)
class Hinge(Loss):
    """ℓ = max(0, 1 − y·u)."""

    key = "hinge"
    label = "Hinge"
    help = "The support vector machine's loss: zero once a point clears the margin."
    response = Response.CLASS
    shape = Shape.KINKED

    @property
    def target(self) -> str:
        return "margin classifier"

    def formula(self) -> str:
        return r"\max(0,\, 1 - y\,u)"

    def values(self, y: Array, u: Array) -> Array:
        return np.maximum(0.0, 1 - y * u)

    def gradient(self, y: Array, u: Array) -> Array:
        return -y * (y * u < 1)

    def kink(self, y: Array) -> tuple[Array, Array, Array]:
        return y, np.minimum(-y, 0.0), np.maximum(-y, 0.0)


@dataclass(frozen=True)
class Logistic(Loss):
    """ℓ = log(1 + exp(−y·u))."""

    key = "logistic"
    label = "Logistic"
    help = "Minus the log-likelihood of logistic regression, so η = 1 is ordinary Bayes."
    response = Response.CLASS

    @property
    def target(self) -> str:
        return "log-odds"

    def formula(self) -> str:
        return r"\log(1 + e^{-y\,u})"

    def values(self, y: Array, u: Array) -> Array:
        return np.logaddexp(0.0, -y * u)

    def gradient(self, y: Array, u: Array) -> Array:
        return -y * expit(-y * u)

    def curvature(self, y: Array, u: Array) -> Array:
        return expit(y * u) * expit(-y * u)
