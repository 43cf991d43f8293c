"""The bootstrap of the minimiser: how θ̂ varies when the rows are drawn again with replacement."""

from collections.abc import Iterator

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.errors import GibbsError
from gibbs_core.minimisers.solve import minimise, solve
from gibbs_core.problem import Problem

#: Resamples are solved in batches of about this many weights, which bounds memory and waiting.
BATCH = 200_000


def resample_counts(n: int, resamples: int, seed: int | np.random.Generator) -> Array:
    """(resamples, n): how often each row is drawn. More resamples extend the same list."""
    rows = np.random.default_rng(seed).integers(n, size=(resamples, n))
    cells = (rows + n * np.arange(resamples)[:, None]).ravel()
    return np.bincount(cells, minlength=resamples * n).reshape(resamples, n).astype(float)


def repeats(problem: Problem) -> Array:
    """The observations that each row stands for: its weight, if all weights are whole numbers."""
    weights = problem.weights
    return weights if (weights == np.round(weights)).all() else (weights > 0).astype(float)


def bootstrap(problem: Problem, resamples: int = 500, seed: int = 0) -> Array:
    """(resamples, d): the minimiser of each resample."""
    return np.concatenate(list(bootstrap_batches(problem, resamples, seed)))


def bootstrap_batches(problem: Problem, resamples: int = 500, seed: int = 0) -> Iterator[Array]:
    """The rows of `bootstrap`, a batch at a time."""
    if resamples < 1:
        raise GibbsError(f"The bootstrap needs at least one resample, not {resamples}.")
    rng, loss = np.random.default_rng(seed), problem.loss
    start = minimise(problem, seed).theta
    size = max(1, min(100, BATCH // (problem.n * problem.d)))
    for done in range(0, resamples, size):
        factors = _factors(problem, min(size, resamples - done), rng)
        if loss.additive:
            yield solve(loss, problem.terms, factors * problem.terms.weights, start, seed)[0]
        else:
            stack = (problem.reweighted(row).terms for row in factors)
            yield np.array([solve(loss, t, t.weights[None], start, seed)[0][0] for t in stack])


def _factors(problem: Problem, resamples: int, rng: np.random.Generator) -> Array:
    """What each resample multiplies the weights by."""
    counts = repeats(problem)
    if (counts == 1).all():
        factors = resample_counts(problem.n, resamples, rng)
    else:
        drawn = rng.multinomial(int(counts.sum()), counts / counts.sum(), resamples)
        factors = drawn / np.maximum(counts, 1)
    if not problem.loss.additive:
        # A loss that compares the classes needs both, so a resample with one is drawn again.
        for b in np.flatnonzero((factors @ (problem.y > 0)) * (factors @ (problem.y < 0)) == 0):
            factors[b] = _factors(problem, 1, rng)[0]
    return factors
