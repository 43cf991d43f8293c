"""The losses. `LOSSES` lists them for menus, links and the command line."""

from gibbs_core.components import Registry
from gibbs_core.losses.auc import Auc
from gibbs_core.losses.base import Loss
from gibbs_core.losses.classification import Hinge, Logistic
from gibbs_core.losses.mcid import Mcid
from gibbs_core.losses.regression import Check, Huber, Squared
from gibbs_core.losses.zero_one import ZeroOne

LOSSES: Registry[Loss] = Registry(Squared, Check, Huber, Hinge, Logistic, Mcid, ZeroOne, Auc)

__all__ = ["Auc", "Check", "Hinge", "Huber", "Logistic", "Loss", "Mcid", "Squared", "ZeroOne"]
