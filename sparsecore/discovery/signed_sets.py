"""Set cover in which each set that is on has a direction, a share of its members that follow it, and an effect.

A set is judged against a fixed grid of these states, so one weak set needs no others to learn them from. Where sets
overlap, their odds for a member add up. A search finds the likeliest list of sets. Then each place in that list is
summed over every rival and state that could fill it, or none, so that rivals share its probability.

Members that are correlated repeat one another's evidence. So a set that seems on counts as real only by its log Bayes
factor over its variance inflation factor.
"""

from itertools import product

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr, expit, log_expit, softmax
from scipy.stats import median_abs_deviation

from sparsecore.arrays import Floats, Indices, Mask, Progress
from sparsecore.discovery.fitting import ScoreFit
from sparsecore.discovery.likelihoods import ScoreMixture
from sparsecore.discovery.nulls import ENOUGH

# A weak effect in nearly every member would look just like a shift that they share by chance.
_RATES = np.linspace(0.2, 0.75, 5)
_EFFECTS, _SPREADS = np.array([1.8, 2.7, 4.5]), np.array([1, 1.1, 2.3])  # of the z-score of a member that follows
_DIRECTION, _EFFECT, _RATE = map(np.array, zip(*product(range(3), range(len(_EFFECTS)), _RATES), strict=True))
_ODDS = _RATE / (1 - _RATE)
_MOST_LOG_BAYES, _BIN = 60.0, 0.02
_ROUNDS, _MOST_PASSES, _EM_STEPS = 3, 6, 40
_MOST_SETS, _NEGLIGIBLE = 400, 1e-3


def _weighed_states(z: Floats, is_signed: bool = True, side: int = 0) -> Floats:
    """Each score's Bayes factor for following a set in each state, times the odds that it does."""
    z = z[:, None]
    up, down = (
        np.exp(np.minimum((z**2 - ((z - means) / _SPREADS) ** 2) / 2, _MOST_LOG_BAYES)) / _SPREADS
        for means in (_EFFECTS, -_EFFECTS)
    )
    both = (up + down) / 2
    directions = [up, down, both] if is_signed and not side else [(both, up, down)[side]] * 3
    return _ODDS * np.stack(directions, axis=1)[:, _DIRECTION, _EFFECT]


def _evidence(by_state: Floats) -> Floats:
    top = by_state.max(axis=1)
    return top + np.log(np.exp(by_state - top[:, None]).mean(axis=1))


def evidence_alone(z: Floats, holds: csr_array) -> Floats:
    """Each set's log Bayes factor if nothing else is on, roughly and quickly."""
    at = np.rint(z / _BIN).astype(int)
    gains = np.log1p(_weighed_states(_BIN * np.arange(at.min(), at.max() + 1))) - np.log1p(_ODDS)
    return _evidence(holds @ gains[:, ::2][at - at.min()])


class _Cover:
    """The sets that are on, with their states, and what each other set would add to the log likelihood."""

    def __init__(self, holds: csr_array, weighed: Floats, background: Floats, states: dict[int, int]) -> None:
        self.holds, self.weighed, self.background, self.states = holds, weighed, background, dict(states)
        self._by_member = holds.T.tocsr()
        self._gains, self.by_state = np.zeros_like(weighed), np.zeros((holds.shape[0], len(_ODDS)))
        self.evidence = np.zeros(holds.shape[0])
        self._refresh(np.arange(len(background)))

    def members(self, group: int) -> Indices:
        return self.holds.indices[self.holds.indptr[group] : self.holds.indptr[group + 1]]

    def totals(self) -> tuple[Floats, Floats]:
        """A node's likelihood ratio is the first over the second."""
        above, below = self.background.copy(), np.ones(len(self.background))
        for group, state in self.states.items():
            inside = self.members(group)
            above[inside] += self.weighed[inside, state]
            below[inside] += _ODDS[state]
        return above, below

    def put(self, group: int, state: int | None) -> None:
        """None switches it off."""
        self.states = {each: its for each, its in (self.states | {group: state}).items() if its is not None}
        self._refresh(self.members(group))

    def _refresh(self, nodes: Indices) -> None:
        above, below = (each[nodes, None] for each in self.totals())
        gains, links = np.log1p(self.weighed[nodes] / above) - np.log1p(_ODDS / below), self._by_member[nodes]
        touched = np.unique(links.indices)
        self.by_state += links.T @ (gains - self._gains[nodes])
        self._gains[nodes], self.evidence[touched] = gains, _evidence(self.by_state[touched])

    @property
    def prior_log_odds(self) -> float:
        """Of one more set. The rate is summed out, from a prior that expects about one set."""
        return float(np.log((len(self.states) + 1) / (2 * len(self.evidence) - len(self.states))))

    def log_odds(self) -> Floats:
        """Of each set that is off, given the rest."""
        log_odds = self.evidence + self.prior_log_odds
        log_odds[list(self.states)] = -np.inf
        return log_odds

    def add_best(self) -> bool:
        log_odds = self.log_odds()
        if is_worth := bool(log_odds[best := int(log_odds.argmax())] > 0 and len(self.states) < _MOST_SETS):
            self.put(best, int(self.by_state[best].argmax()))
        return is_worth

    def search(self) -> None:
        for _ in range(_MOST_PASSES):
            before = set(self.states)
            while self.add_best():
                pass
            for group in list(self.states):
                self.put(group, None)
                self.add_best()
            if set(self.states) == before:
                return


def fit_signed_sets(
    start: ScoreFit, is_scored: Mask, holds: csr_array, inflation: Floats, progress: Progress
) -> ScoreFit:
    """``holds`` has a row for each distinct set, with 1 at its members."""
    likelihood, leak = start.likelihood, start.leak.copy()
    assert isinstance(likelihood, ScoreMixture)
    is_covered, weighed, bayes = holds.sum(axis=0) > 0, np.tile(_ODDS, (len(leak), 1)), np.ones(len(leak))
    weighed[is_scored], states = _weighed_states(likelihood.z, likelihood.is_signed, likelihood.side), dict[int, int]()
    for number in range(_ROUNDS):
        progress(number / _ROUNDS)
        bayes[is_scored] = likelihood.bayes
        cover = _Cover(holds, weighed, 1 - leak + leak * bayes, states)
        cover.search()
        if not (states := cover.states) or number == _ROUNDS - 1:
            break
        by_sets = cover.totals()[0] - cover.background
        for _ in range(_EM_STEPS):
            bayes[is_scored] = likelihood.bayes
            off, leaked = np.array([1 - leak, leak * bayes]) / (1 - leak + leak * bayes + by_sets)
            likelihood = likelihood.learned(leaked[is_scored])
            for kind in is_covered, ~is_covered:
                leak[kind] = (leaked[kind & is_scored].sum() + 0.5) / (
                    (off + leaked)[kind & is_scored].sum() + 1 / start.leak[0]
                )
    # Where much is on, the scores spread widely, and correlation adds less to the variance of a set's mean.
    spread = max(float(median_abs_deviation(likelihood.z, scale="normal")), 1) if len(likelihood.z) >= ENOUGH else 1
    group_inclusion, with_stand_ins, odds, gain = _shared(cover, 1 + (inflation - 1) / spread**2)
    inclusion = (odds + leak * bayes / cover.background) / (1 + odds)
    for _ in range(_EM_STEPS):
        likelihood = likelihood.learned(inclusion[is_scored])
    return ScoreFit(
        likelihood, inclusion, leak, start.log_score + gain, True, group_inclusion, odds / (1 + odds), with_stand_ins
    )


def _shared(cover: _Cover, inflation: Floats) -> tuple[Floats, Floats, Floats, float]:
    """Each set's probability by itself and with its rivals', each node's odds of following one, and their evidence."""
    inclusion, odds = np.zeros(len(inflation)), np.zeros(len(cover.background))

    def real_log_odds() -> Floats:
        return cover.log_odds() - np.maximum(cover.evidence, 0) * (1 - 1 / inflation)

    def credit(chances: Floats) -> None:
        """These sets exclude one another."""
        follows = np.zeros(len(odds))
        for group in np.flatnonzero(chances > _NEGLIGIBLE).tolist():
            inside = cover.members(group)
            shares = 1 / (1 + cover.background[inside, None] / (cover.weighed[inside] + 1e-300))
            follows[inside] += chances[group] * shares @ softmax(cover.by_state[group])
        odds[:] += follows / np.maximum(1 - follows, 1e-12)
        inclusion[:] += chances * (1 - inclusion)

    beside, further = cover.log_odds(), expit(real_log_odds())
    for group in np.flatnonzero(further > 10 * _NEGLIGIBLE):
        credit(further * (np.arange(len(further)) == group))
    inclusion[:], places, gain = further, np.zeros(len(further)), 0.0
    for group, state in list(cover.states.items()):
        cover.put(group, None)
        seeming, real = cover.log_odds(), real_log_odds()
        rivals = np.flatnonzero(seeming > beside + 1)
        # Rivals differ in few members, so correlation does not blur the choice among them.
        shares, chances = softmax(seeming[rivals]), np.zeros(len(inflation))
        log_odds = shares @ real[rivals] + entr(shares).sum()
        chances[rivals] = shares * expit(log_odds)
        gain -= log_expit(-log_odds)
        credit(chances)
        places[chances.argmax()] = chances[cover.holds @ cover.holds[[group]].toarray()[0] > 0].sum()
        cover.put(group, state)
    return inclusion, np.maximum(inclusion, places), odds, gain
