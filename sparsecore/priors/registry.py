"""Every prior, in the order the app shows them. A line here enrols a prior in the pages and the tests."""

from sparsecore.priors import (
    ard,
    continuous_group_counting,
    continuous_markov_field,
    continuous_set_cover,
    generalised_beta,
    group_counting,
    group_horseshoe,
    group_lasso,
    group_spike_slab,
    markov_field,
    normal_gamma,
    restrained_set_cover,
    set_cover,
    spike_slab,
    student_t,
    tree_set_cover,
)
from sparsecore.priors.base import Card

FAMILIES: dict[str, tuple[Card, ...]] = {
    "Independent": (
        spike_slab.CARD,
        generalised_beta.CARD,
        generalised_beta.HORSESHOE,
        generalised_beta.STRAWDERMAN_BERGER,
        generalised_beta.NORMAL_EXPONENTIAL_GAMMA,
        normal_gamma.CARD,
        normal_gamma.BAYESIAN_LASSO,
        student_t.CARD,
        ard.CARD,
    ),
    "Disjoint groups": (
        group_spike_slab.CARD,
        group_spike_slab.NESTED_CARD,
        group_horseshoe.CARD,
        ard.GROUP_CARD,
        group_lasso.CARD,
        group_lasso.MAX_CARD,
    ),
    "Overlapping, binary": (
        set_cover.CARD,
        set_cover.MIN_CARD,
        tree_set_cover.CARD,
        restrained_set_cover.SMOOTH_CARD,
        restrained_set_cover.CAPPED_CARD,
        group_counting.CARD,
        markov_field.CARD,
    ),
    "Overlapping, continuous": (
        continuous_set_cover.CARD,
        continuous_set_cover.MIN_CARD,
        continuous_group_counting.CARD,
        continuous_group_counting.SUM_CARD,
        continuous_group_counting.PRODUCT_CARD,
        continuous_markov_field.CARD,
    ),
}

CARDS: dict[str, Card] = {card.key: card for family in FAMILIES.values() for card in family}
BINARY = tuple(card for card in CARDS.values() if card.prior.is_binary)
CONTINUOUS = tuple(card for card in CARDS.values() if not card.prior.is_binary)
