"""Figures 7 to 9: three variables in two groups, at a = b = d = ½ and α = 0.01. Nothing here is random."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.properties import KAPPA, Study, kappa_index
from sparsecore.experiments.structures import EXAMPLE
from sparsecore.reproduce.protocol import Outcome, Plan
from sparsecore.shrinkage.sampling import FULL

HELD, REACH = (1.0, 1.0, 1.0), 20
_COMPARED = ("continuous-set-cover", "continuous-group-counting", "continuous-markov-field", "generalised-beta")


def papers_studies() -> dict[Card, Study]:
    priors = {
        card: card.build(EXAMPLE.groups, {"a": 0.5, "b": 0.5, "d": 0.5, "alpha": 0.01})
        for card in map(CARDS.__getitem__, _COMPARED)
    }
    return {
        card: Study(prior, EXAMPLE.matching_for(prior).incidence, (0, 1, 2), 0, FULL) for card, prior in priors.items()
    }


def figures7_9(_plan: Plan, _data: Mapping[str, Any]) -> Outcome:
    nodes, y = [kappa_index(each) for each in np.arange(1, 20) / 20], np.arange(4 * REACH + 1) / 4
    first, second = (each.ravel() for each in np.meshgrid(nodes, nodes, indexing="ij"))
    surfaces, profiles = [], []
    for card, study in papers_studies().items():
        columns = {
            "mean_kappa3": study.explain_away().mean.value[first, second],
            "log_density": study.joint_density().log_density.value[first, second],
        }
        surfaces.append(
            pd.DataFrame({"method": card.short, "kappa1": KAPPA[first], "kappa2": KAPPA[second], **columns})
        )
        for variable, marginal in enumerate(study.profiles(HELD, REACH).marginals, 1):
            shrinkage = marginal.shrinkage(y).value
            profiles.append(pd.DataFrame({"method": card.short, "variable": variable, "y": y, "shrinkage": shrinkage}))
    return Outcome({"": pd.concat(surfaces), "_profiles": pd.concat(profiles)})
