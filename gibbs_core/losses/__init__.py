"""The losses. `LOSSES` lists them for menus, links and the command line."""

from gibbs_core.components import Registry
from gibbs_core.losses.base import Loss
from gibbs_core.losses.classification import Hinge, Logistic
from gibbs_core.losses.mcid import Mcid
from gibbs_core.losses.regression import Check, Huber, Squared

LOSSES: Registry[Loss] = Registry(Squared, Check, Huber, Hinge, Logistic, Mcid)

__all__ = ["Check", "Hinge", "Huber", "Logistic", "Mcid", "Squared"]
