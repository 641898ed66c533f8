"""Words and numbers as captions write them. Captions are Markdown, so a user's text goes through ``plain``."""

import re
from collections.abc import Callable, Iterable, Mapping

from sparsecore.catalogue.card import Card
from sparsecore.experiments.recovery import Recovery
from sparsecore.experiments.tuning import Method
from sparsecore.priors.base import Parameter
from sparsecore.reports.wording import series
from sparsecore.views.parts import Parts, Text

# As in Pandoc: no space just inside either dollar sign, and no digit straight after the second.
FORMULA = r"\$\$(?P<display>[^$]+)\$\$|\$(?P<inline>[^\s$](?:[^$]*[^\s$\\])?)\$(?!\d)"


def plain(text: object) -> str:
    """Markdown that renders as exactly this text."""
    # Addresses and :codes: are recognised after escapes are removed, so an unseen joiner breaks them up.
    unlinked = re.sub(r"(:(?=\S)|@|www(?=\.))", "\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([\\`*_\[\]<>#|~$&])", r"\\\1", unlinked)


def with_plain_dollars(markdown: str) -> str:
    """Only a ``FORMULA`` keeps its dollar signs as marks, so that "$5 and $10" stays a sum of money."""
    return re.sub(rf"\\.|`[^`]*`|{FORMULA}|\$", lambda found: r"\$" if found[0] == "$" else found[0], markdown)


def symbol(letter: str, name: str, escape: Callable[[str], str] = plain) -> str:
    """A letter with a variable's number as its subscript, or with its name in brackets."""
    if name.isascii() and name.isdigit():
        return letter + name.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    return f"{letter}({escape(name)})"


def in_sentence(title: str) -> str:
    """A method's title as it is written inside a sentence."""
    if title.startswith(("Markov", "Lasso", "Bayesian")):
        return f"the {title}"
    lowered = title if title.startswith(("Student", "Strawderman")) else title[0].lower() + title[1:]
    return f"the {lowered}" if title.endswith(("Lasso", "orseshoe", "threshold")) else lowered


def title_of(parameter: Parameter) -> str:
    return f"{parameter.label}, {parameter.symbol}"


def formulas(methods: Iterable[Method]) -> Parts:
    for each in methods:
        yield Text(f"**{each.title}.** {each.story}")
        if isinstance(each, Card):
            yield Text(each.formula, "latex")


def convergence_warning(fits: Mapping[str, Recovery]) -> Text:
    stuck = series(in_sentence(name) for name, fit in fits.items() if not fit.converged)
    warning = f"The fit did not converge for {stuck}, so that answer is only its last iterate."
    return Text(warning if stuck else "", "warning")
