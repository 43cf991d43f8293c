"""Resamples' posteriors from Markov chains, for when shared particles cannot stand for them."""

import numpy as np

from gibbs_core.arrays import Array
from gibbs_core.calibration.resamples import Resamples
from gibbs_core.calibration.sets import CredibleSets
from gibbs_core.calibration.work import Work
from gibbs_core.errors import GibbsError
from gibbs_core.priors.base import Prior
from gibbs_core.sampling import sample

DRAWS = 1000


def chain_strains(
    resamples: Resamples, prior: Prior, eta: float, sets: CredibleSets, seed: int
) -> Work[Array]:
    """One run of the sampler for each resample. One with no proper posterior is a row of NaN."""
    strains = np.full((len(resamples), len(sets.targets)), np.nan)
    for index in range(len(resamples)):
        yield index / len(resamples)
        try:
            draws = sample(resamples.problem(index), prior, eta, DRAWS, seed + index).flat
            strains[index] = sets.strains(draws, resamples.reference[None])[0]
        except GibbsError:
            continue
    return strains


def mean_shifts(resamples: Resamples, draws: Array, eta: float) -> Work[Array]:
    """(resamples, d): how far each resample moves the posterior's mean, to first order.

    A change in the loss moves the mean by −η times its posterior covariance with θ.
    """
    totals = yield from resamples.totals(draws, eta)
    changes = totals - np.nanmean(totals, axis=0)
    return -changes @ (draws - draws.mean(axis=0)) / len(draws)
