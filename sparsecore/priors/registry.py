"""Every prior, in the order the app shows them. A line here enrols a prior in the pages and the tests."""

from sparsecore.priors import (
    continuous_group_counting,
    continuous_markov_field,
    continuous_set_cover,
    generalised_beta,
    group_counting,
    markov_field,
    set_cover,
    spike_slab,
)
from sparsecore.priors.base import Card

CARDS: dict[str, Card] = {
    card.key: card
    for card in (
        spike_slab.CARD,
        generalised_beta.CARD,
        set_cover.CARD,
        group_counting.CARD,
        markov_field.CARD,
        continuous_set_cover.CARD,
        continuous_group_counting.CARD,
        continuous_markov_field.CARD,
    )
}
