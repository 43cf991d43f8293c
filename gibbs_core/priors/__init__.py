"""The priors. `PRIORS` lists them for menus and links."""

from gibbs_core.components import Registry
from gibbs_core.priors.base import Prior
from gibbs_core.priors.independent import Flat, Laplace, Normal, StudentT, Uniform

PRIORS: Registry[Prior] = Registry(Flat, Normal, Laplace, StudentT, Uniform)

__all__ = ["Flat", "Laplace", "Normal", "StudentT", "Uniform"]
