"""From a problem to its minimiser: prepare the terms, pick a solver, say what the answer is."""

from dataclasses import dataclass

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.losses.base import Loss, Shape, Terms
from gibbs_core.minimisers import kinked, smooth, step
from gibbs_core.minimisers.whitening import whiten
from gibbs_core.problem import Problem

SOLVERS = {
    Shape.QUADRATIC: smooth.least_squares,
    Shape.SMOOTH: smooth.newton,
    Shape.KINKED: kinked.solve,
    Shape.STEP: step.solve,
}


@dataclass(frozen=True, eq=False)
class Minimiser:
    theta: Array
    total_loss: float
    #: Whether no θ has a smaller loss. False after a search, or if the loss has no minimum.
    exact: bool
    #: For a step loss in one dimension, every [low, high) of least loss.
    intervals: tuple[tuple[float, float], ...] = ()
    #: False if θ can move any distance at no cost: dependent features, or separable classes.
    identified: bool = True
    #: A sentence for the user, when `theta` is not the one exact minimiser.
    note: str = ""


def minimise(problem: Problem, seed: int = 0) -> Minimiser:
    loss, terms = problem.loss, problem.terms
    thetas, exact = solve(loss, terms, terms.weights[None], np.zeros(problem.d), seed)
    intervals = (
        step.least_intervals(loss, terms) if loss.shape is Shape.STEP and problem.d == 1 else ()
    )
    return Minimiser(thetas[0], float(problem.total_loss(thetas[0])), bool(exact[0]), intervals)


def solve(loss: Loss, terms: Terms, weights: Array, start: Array, seed: int) -> tuple[Array, Array]:
    """The minimiser for each row of `weights` (B, terms), and whether it is exact."""
    white, back = whiten(terms, start)
    steps, exact = SOLVERS[loss.shape](loss, white, weights[:, terms.weights > 0], seed)
    return start + steps @ back.T, exact
