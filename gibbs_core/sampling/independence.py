"""Independence Metropolis, with a Student-t proposal fitted to the posterior.

Proposals do not depend on the chain, so they are drawn and evaluated in bulk. They are also
fixed random numbers moved by a smooth map, so the draws glide when η changes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lgamma, log, pi

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.kernels import compiled
from gibbs_core.sampling.locate import Bell
from gibbs_core.sampling.target import Target

#: Below this effective share of the importance weights, chains that walk do better.
LEAST_EFFICIENCY = 0.3
_BURN_IN = 16
_BATCH = 8192


@dataclass(frozen=True, eq=False)
class Proposal:
    bell: Bell
    df: float

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Array, Array]:
        """Points, and the log density at each."""
        centre, root = self.bell
        d = len(centre)
        z = rng.standard_normal((count, d))
        z *= np.sqrt(self.df / rng.chisquare(self.df, count))[:, None]
        return centre + z @ root.T, self._log_density(np.einsum("ij,ij->i", z, z))

    def log_density(self, thetas: Array) -> Array:
        z = np.linalg.solve(self.bell.root, (thetas - self.bell.centre).T)
        return self._log_density(np.einsum("ji,ji->i", z, z))

    def _log_density(self, squared_radii: Array) -> Array:
        d, df = len(self.bell.centre), self.df
        constant = lgamma((df + d) / 2) - lgamma(df / 2) - d / 2 * log(df * pi)
        constant -= np.log(np.abs(self.bell.root.diagonal())).sum()
        return constant - (df + d) / 2 * np.log1p(squared_radii / df)


def fit_proposal(
    target: Target, bell: Bell, rng: np.random.Generator, draws: int
) -> tuple[Proposal, float]:
    """Refine `bell` by importance sampling. Also returns the last round's efficiency."""
    d = target.d
    count = int(np.clip(draws / 20, 250 + 50 * d, 2000 * d))
    efficiency = 0.0
    for df in (4.0, 5.0 + d):
        thetas, log_proposal = Proposal(bell, df).draw(rng, count)
        log_weights = target.log_density(thetas) - log_proposal
        if not np.isfinite(log_weights.max()):
            break
        weights = np.exp(log_weights - log_weights.max())
        weights /= weights.sum()
        effective = 1 / (weights @ weights)
        efficiency = effective / count
        z = np.linalg.solve(bell.root, (thetas - bell.centre).T).T
        mean = weights @ z
        covariance = (z - mean).T @ (weights[:, None] * (z - mean))
        trust = effective / (effective + 2 * d + d * d)
        covariance = trust * covariance + (1 - trust) * np.eye(d)
        upper = np.linalg.cholesky(covariance[::-1, ::-1])[::-1, ::-1]
        bell = Bell(bell.centre + bell.root @ (trust * mean), bell.root @ upper)
    return Proposal(bell, 5.0 + d), efficiency


@compiled
def _accept(proposals: Array, log_weights: Array, slack: Array, state: Array, out: Array) -> None:
    """Run one chain through `proposals`. `state` is its θ, then its log weight."""
    d = proposals.shape[1]
    for i in range(len(proposals)):
        if log_weights[i] + slack[i] > state[d]:
            for j in range(d):
                state[j] = proposals[i, j]
            state[d] = log_weights[i]
        for j in range(d):
            out[i, j] = state[j]


def run_independence(
    target: Target, proposal: Proposal, rng: np.random.Generator, out: Array
) -> Iterator[int]:
    """Fill `out` (chains, length, d), yielding the length filled so far."""
    chains, length, d = out.shape
    states = np.tile(np.r_[proposal.bell.centre, -np.inf], (chains, 1))

    def advance(part: Array) -> None:
        steps = part.shape[1]
        thetas, log_proposal = proposal.draw(rng, chains * steps)
        log_weights = target.log_density(thetas) - log_proposal
        slack = rng.standard_exponential(chains * steps)
        for chain in range(chains):
            own = slice(chain * steps, (chain + 1) * steps)
            _accept(thetas[own], log_weights[own], slack[own], states[chain], part[chain])

    advance(np.empty((chains, _BURN_IN, d)))
    stride = _BATCH // chains
    for first in range(0, length, stride):
        advance(out[:, first : first + stride])
        yield min(first + stride, length)
