"""Gibbs posteriors: Bayesian updating with a loss in place of a likelihood."""
