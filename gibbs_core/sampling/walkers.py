"""Metropolis moves along one line at a time, with swaps between learning rates.

A move along a line costs one pass over the data whatever the dimension, because the walker
keeps its predictions.
"""

from dataclasses import dataclass

import numpy as np
from numba import float64, int64

from gibbs_core.arrays import Array
from gibbs_core.kernels import (
    GENERATOR,
    LOSS_KERNEL,
    MATRIX,
    PRIOR_KERNEL,
    VECTOR,
    LossKernel,
    PriorKernel,
    kernel_loop,
)
from gibbs_core.sampling.target import Target

_CUBE = float64[:, :, ::1]


@kernel_loop(
    *(LOSS_KERNEL, float64, VECTOR, VECTOR),
    *(PRIOR_KERNEL, VECTOR, float64, float64),
    *(MATRIX, MATRIX, VECTOR, MATRIX),
    *(_CUBE, _CUBE, MATRIX, GENERATOR, int64, _CUBE),
)
def _walk(
    loss: LossKernel,
    loss_parameter: float,
    y: Array,
    weights: Array,
    prior: PriorKernel,
    prior_parameters: Array,
    low: float,
    high: float,
    directions: Array,
    slopes: Array,
    etas: Array,
    scales: Array,
    thetas: Array,
    fitted: Array,
    losses: Array,
    rng: np.random.Generator,
    thin: int,
    out: Array,
) -> Array:
    walkers, levels, d = thetas.shape
    accepted = np.zeros(scales.shape)
    trial = np.empty(d)
    for walker in range(walkers):
        for sweep in range(out.shape[1] * thin):
            for level in range(levels):
                theta, u = thetas[walker, level], fitted[walker, level]
                current, log_prior = losses[walker, level], prior(theta, prior_parameters)
                for line in range(len(directions)):
                    step = scales[level, line] * rng.standard_normal()
                    inside = True
                    for j in range(d):
                        trial[j] = theta[j] + step * directions[line, j]
                        inside &= low <= trial[j] <= high
                    if not inside:
                        continue
                    new_prior = prior(trial, prior_parameters)
                    new = loss(y, u, slopes[line], weights, step, loss_parameter)
                    gain = new_prior - log_prior - etas[level] * (new - current)
                    if gain + rng.standard_exponential() > 0:
                        current, log_prior = new, new_prior
                        accepted[level, line] += 1
                        for j in range(d):
                            theta[j] = trial[j]
                        for i in range(len(u)):
                            u[i] += step * slopes[line, i]
                losses[walker, level] = current
            for j in range(d):
                out[walker, sweep // thin, j] = thetas[walker, 0, j]
    return accepted


@dataclass
class Walkers:
    target: Target
    thetas: Array
    etas: Array
    directions: Array
    scales: Array

    def run(self, rng: np.random.Generator, steps: int, thin: int = 1) -> Array:
        target = self.target
        y, design, offset, weights = target.problem.compact_terms
        out = np.empty((len(self.thetas), steps, target.d))
        self.losses = target.problem.total_loss(self.thetas)
        accepted = _walk(
            *target.problem.loss.kernel(),
            y,
            weights,
            *target.prior.kernel(),
            target.low,
            target.high,
            self.directions,
            self.directions @ design.T,
            self.etas,
            self.scales,
            self.thetas,
            offset + self.thetas @ design.T,
            self.losses,
            rng,
            thin,
            out,
        )
        self.acceptance = accepted / (len(self.thetas) * steps * thin)
        return out
