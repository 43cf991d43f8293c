"""The entry points, which check their input and pick a sampler."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from gibbs_core.errors import GibbsError
from gibbs_core.losses.base import Shape
from gibbs_core.posterior import Posterior
from gibbs_core.priors.base import Prior
from gibbs_core.problem import Problem
from gibbs_core.sampling.direct import exact_draws
from gibbs_core.sampling.independence import LEAST_EFFICIENCY, fit_proposal, run_independence
from gibbs_core.sampling.locate import locate
from gibbs_core.sampling.target import Target
from gibbs_core.sampling.walkers import Walkers

CHAINS = 4


def sample(
    problem: Problem, prior: Prior, eta: float = 1.0, draws: int = 4000, seed: int = 0
) -> Posterior:
    return deque(sample_stream(problem, prior, eta, draws, seed), maxlen=1)[0]


def sample_stream(
    problem: Problem, prior: Prior, eta: float = 1.0, draws: int = 4000, seed: int = 0
) -> Iterator[Posterior]:
    if prior.selects:
        raise GibbsError("This prior has no sampler yet.")
    target = Target.checked(problem, prior, eta)
    rng = np.random.default_rng(seed)
    out = np.empty((CHAINS, -(-draws // CHAINS), problem.d))
    exact = exact_draws(target, rng, out.shape[0] * out.shape[1])
    if exact is not None:
        yield Posterior(exact.reshape(out.shape), eta, "independent draws from the exact posterior")
        return
    if problem.loss.shape is Shape.STEP:
        thetas, etas = prior.draw(rng, 128, problem.d), eta * np.geomspace(1e-3, 1, 20)
    else:
        proposal, efficiency = fit_proposal(target, locate(target), rng, draws)
        if efficiency > LEAST_EFFICIENCY:
            deque(run_independence(target, proposal, rng, out))
            yield Posterior(out, eta, "independence Metropolis")
            return
        thetas, etas = np.clip(proposal.draw(rng, 128)[0], target.low, target.high), np.full(4, eta)
    walkers = Walkers(
        target, thetas[:, None].copy(), np.zeros(1), np.eye(problem.d), np.full((1, problem.d), 2.0)
    )
    for rate in etas:
        walkers.etas[0] = rate
        cov = np.atleast_2d(np.cov(walkers.thetas[:, 0].T))
        walkers.directions = np.linalg.cholesky(cov + 1e-10 * np.diag(cov.diagonal())).T.copy()
        walkers.run(rng, 5)
    walkers.thetas = walkers.thetas[np.argsort(walkers.losses[:, 0])[:CHAINS]]
    walkers.run(rng, 200)
    yield Posterior(walkers.run(rng, out.shape[1], 4), eta, "Metropolis along lines")
