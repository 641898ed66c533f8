import pytest

from sparsecore.inference.choice import choose_stages

pytestmark = pytest.mark.quick

SMALL, TALL, LARGE, VERY_WIDE = (50, 80), (200, 80), (300, 600), (300, 5000)


def never():
    pytest.fail("This test of the design takes time, and cannot change the choice.")


@pytest.mark.parametrize(
    ("method", "shape", "facts", "expected"),
    [
        ("ep", SMALL, {"learns": True, "needs_ep": True}, "ep"),
        ("amp", LARGE, {}, "amp"),
        ("exact", SMALL, {"learns": True}, "exact"),
        ("gibbs", LARGE, {"learns": True}, "gibbs"),
        ("gibbs", SMALL, {"learns": True, "needs_ep": True}, "ep then gibbs"),
        ("auto", LARGE, {"is_independent": lambda: True}, "amp or ep"),
        ("auto", LARGE, {"is_independent": lambda: False, "is_correlated": lambda: False}, "ep or gibbs"),
        ("auto", LARGE, {"is_independent": lambda: False, "is_correlated": lambda: True}, "gibbs or ep"),
        ("auto", VERY_WIDE, {"is_correlated": lambda: False}, "ep or gibbs"),
        ("auto", VERY_WIDE, {"learns": True, "needs_ep": True, "is_correlated": lambda: True}, "ep then gibbs or ep"),
        ("auto", SMALL, {"learns": True}, "gibbs"),
        ("auto", SMALL, {"is_correlated": lambda: False}, "ep or gibbs"),
        ("auto", SMALL, {"is_correlated": lambda: True}, "gibbs"),
        ("auto", SMALL, {"learns": True, "needs_ep": True, "is_correlated": lambda: False}, "ep or gibbs"),
        ("auto", SMALL, {"learns": True, "needs_ep": True, "is_correlated": lambda: True}, "ep then gibbs"),
        ("auto", TALL, {"learns": True, "is_correlated": lambda: False}, "ep or gibbs"),
        ("auto", TALL, {"learns": True, "is_correlated": lambda: True}, "gibbs"),
        ("auto", (250, 5000), {"is_correlated": lambda: True}, "gibbs"),
        ("auto", (251, 251), {"is_independent": lambda: False, "is_correlated": lambda: True}, "gibbs or ep"),
    ],
)
def test_the_choice(method, shape, facts, expected):
    usual = {"learns": False, "needs_ep": False, "is_correlated": never, "is_independent": never}
    *earlier, last = choose_stages(method, shape, **usual | facts)
    described = [f"{each.method} {'then' if each.only_prepares else 'or'} " for each in earlier]
    assert "".join(described) + last.method == expected
