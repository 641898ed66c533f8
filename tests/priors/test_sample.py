import numpy as np
import pytest
from scipy import stats

import sparsecore as sc
from sparsecore.catalogue import CARDS

GROUPS = sc.Groups([[0, 1], [2]])


@pytest.mark.parametrize("card", CARDS.values(), ids=CARDS)
def test_every_prior_gives_as_many_draws_as_were_asked_for(card):
    draws = card.build(GROUPS).sample(4, 21, random_state=0)
    assert draws.shape == (21, 4)
    assert np.isfinite(draws).all()
    assert (draws == 0).any() == card.prior.is_binary


@pytest.mark.parametrize(
    ("prior", "exact"),
    [
        (sc.StudentT(df=3, scale=2), stats.t(3, scale=2)),
        (sc.NormalGamma(a=1, rate=0.5), stats.laplace()),
        (sc.BayesianGroupLassoMax([[0], [1]], rate=2), stats.laplace(scale=0.5)),
    ],
)
def test_a_marginal_has_its_closed_form(prior, exact):
    assert stats.kstest(prior.sample(2, 4000, random_state=0)[:, 1], exact.cdf).pvalue > 0.01


def test_set_cover_draws_follow_the_generative_story():
    draws = sc.SetCover([[0, 1], [1, 2]], 0.3, 0.5).sample(3, 20_000, random_state=0, slab_var=4)
    on = draws != 0
    np.testing.assert_allclose(on.mean(axis=0), [0.15, 0.5 * (1 - 0.7**2), 0.15], atol=0.01)
    assert (on[:, 0] & on[:, 1]).mean() == pytest.approx(0.3 * 0.25, abs=0.01)
    assert draws[on].var() == pytest.approx(4, rel=0.05)


def test_continuous_set_cover_draws_follow_the_generative_story():
    rng = np.random.default_rng(0)
    rates = rng.gamma(0.5, 1 / 0.5, (20_000, 2))
    direct = np.sqrt(rng.gamma(0.5, 1 / rates.max(axis=1))) * rng.normal(size=20_000)
    draws = sc.ContinuousSetCover([[0, 1], [1, 2]]).sample(3, 3000, random_state=0)
    assert stats.ks_2samp(np.abs(draws[:, 1]), np.abs(direct)).pvalue > 0.01


def test_what_cannot_be_drawn_is_refused_or_bounded():
    with pytest.raises(ValueError, match="value for p_on"):
        sc.SpikeSlab().sample(3, 2)
    with pytest.raises(ValueError, match="size must be"):
        sc.SpikeSlab(0.1).sample(3, 0)
    with pytest.warns(UserWarning, match="improper"):
        assert np.abs(sc.ARD().sample(3, 100, random_state=0)).max() < 600
