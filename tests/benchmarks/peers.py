"""Other libraries' samplers on a Gibbs posterior. They need the `peers` extra.

Each takes a workload and a pilot posterior, compiles what it needs, and returns a function that
gives (chains, length, d) draws. Only that is timed. Every peer starts in the posterior.
"""

import logging

import numpy as np


def log_density(workload, xp, theta):
    """Written with `xp`, which is NumPy, JAX or PyTensor."""
    y, design, offset, _ = workload.problem.terms
    _, precision = workload.prior.gaussian
    losses = workload.formula(xp, y, offset + xp.dot(theta, design.T))
    return -workload.eta * losses.sum(axis=-1) - precision / 2 * (theta**2).sum(axis=-1)


def starts(pilot, count):
    return np.random.default_rng(0).choice(np.unique(pilot.flat, axis=0), count, replace=False)


def blackjax_random_walk(workload, pilot, draws=400_000, chains=64):
    """Given the posterior's covariance, and so spared any warm-up."""
    import blackjax
    import jax

    jax.config.update("jax_enable_x64", True)
    root = np.linalg.cholesky(pilot.covariance) * workload.step / np.sqrt(workload.problem.d)
    walk = blackjax.normal_random_walk(lambda theta: log_density(workload, jax.numpy, theta), root)

    def step(state, key):
        state, _ = walk.step(key, state)
        return state, state.position

    def chain(key, start):
        return jax.lax.scan(step, walk.init(start), jax.random.split(key, draws // chains))[1]

    arguments = jax.random.split(jax.random.key(0), chains), starts(pilot, chains)
    compiled = jax.jit(jax.vmap(chain)).lower(*arguments).compile()
    return lambda: np.asarray(compiled(*arguments))


def emcee_differential_evolution(workload, pilot, draws=400_000, walkers=64):
    import emcee

    def run():
        sampler = emcee.EnsembleSampler(
            walkers,
            workload.problem.d,
            lambda thetas: log_density(workload, np, thetas),
            moves=emcee.moves.DEMove(),
            vectorize=True,
        )
        sampler.run_mcmc(starts(pilot, walkers), draws // walkers)
        return sampler.get_chain().swapaxes(0, 1)

    return run


def pymc_model(workload, pilot):
    import pymc as pm
    import pytensor.tensor as pt

    logging.getLogger("pymc").setLevel(logging.CRITICAL)
    with pm.Model() as model:
        theta = pm.Flat("theta", shape=workload.problem.d, initval=pilot.mean)
        pm.Potential("gibbs", log_density(workload, pt, theta))
    return model


def nutpie_nuts(workload, pilot, draws=40_000):
    import nutpie

    model = nutpie.compile_pymc_model(pymc_model(workload, pilot), jitter_rvs=set())
    options = {"chains": 4, "cores": 1, "seed": 1, "progress_bar": False, "maxdepth": 6}
    return lambda: nutpie.sample(model, draws=draws // 4, **options).posterior["theta"].values


def pymc_nuts(workload, pilot, draws=4000):
    import pymc as pm

    model = pymc_model(workload, pilot)
    step = pm.NUTS(model=model, max_treedepth=6, early_max_treedepth=6)
    options = {"chains": 4, "cores": 1, "random_seed": 1, "progressbar": False, "tune": 300}
    return lambda: (
        pm.sample(draws // 4, step=step, model=model, compute_convergence_checks=False, **options)
        .posterior["theta"]
        .values
    )


PEERS = {
    "BlackJAX random walk": ("blackjax", blackjax_random_walk),
    "emcee": ("emcee", emcee_differential_evolution),
    "nutpie": ("nutpie", nutpie_nuts),
    "PyMC NUTS": ("pymc", pymc_nuts),
}
