"""The figures that ``sparsecore reproduce`` writes."""

from sparsecore.experiments.structures import EXAMPLE
from sparsecore.plots import errors, shrinkage
from sparsecore.plots.figure import Figure
from sparsecore.reproduce.protocol import Study
from sparsecore.reproduce.results import Result
from sparsecore.reproduce.shrinkage_study import HELD, REACH, papers_studies


def figures_of(study: Study, result: Result) -> list[Figure]:
    if study.name == "figures7-9":
        studies, names = papers_studies().items(), EXAMPLE.labels
        return [
            shrinkage.explain_away({card: each.explain_away() for card, each in studies}, names, None),
            shrinkage.joint_density({card: each.joint_density() for card, each in studies}, names),
            shrinkage.profiles({card: each.profiles(HELD, REACH) for card, each in studies}, names, REACH),
        ]
    by_size = "n" in result.scores and result.scores.groupby("setting")["n"].nunique().max() > 1
    return [(errors.curves if by_size else errors.distributions)(result.scores, study.measure)]


def web_page(study: Study, result: Result) -> str:
    """Plotly's script is inside the page, so it opens with no network."""
    note = " These ran on built-in substitutes, not on the paper's data." if result.substitutes else ""
    charts = (
        figure.to_plotly()
        .update_layout(template="plotly_white")
        .to_html(full_html=False, include_plotlyjs=not index, div_id=f"figure{index}", config={"displaylogo": False})
        for index, figure in enumerate(figures_of(study, result))
    )
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{study.title}</title>'
        f'<body style="font-family: sans-serif; max-width: 72em; margin: auto"><h1>{study.title}</h1>'
        f"<p>{study.protocol} Written by <code>{result.command}</code>.{note}</p>{''.join(charts)}</body></html>"
    )
