"""The priors by name, as the app, the commands and the experiments offer them. A card here enrols a prior in all."""

from sparsecore.catalogue import binary, continuous, disjoint, independent

FAMILIES = {
    "Independent": independent.CARDS,
    "Disjoint groups": disjoint.CARDS,
    "Overlapping, binary": binary.CARDS,
    "Overlapping, continuous": continuous.CARDS,
}
CARDS = {card.key: card for family in FAMILIES.values() for card in family}
BINARY = tuple(card for card in CARDS.values() if card.prior.is_binary)
