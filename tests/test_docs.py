import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

ROOT = Path(__file__).parents[1]


def run_examples(page):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(block, names)
    return names


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_example_finds_its_group():
    assert (run_examples("README.md")["model"].group_inclusion_ > 0.5).tolist() == [False, True, False]


def test_the_interface_example_restores_a_good_fit():
    names = run_examples("docs/interface.md")
    assert names["error"] == names["problem"].error(names["model"].coef_) < 0.3


def test_the_tutorial_prints_what_it_shows(capsys):
    run_examples("docs/tutorial.md")
    shown = re.findall(r"```text\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    assert capsys.readouterr().out == "".join(shown)


def test_the_example_of_a_new_prior_agrees_with_quadrature():
    z = np.exp(log_z := np.linspace(-20, 20, 4001))
    weight = norm.pdf(log_z, scale=2) * norm.pdf(3, scale=np.sqrt(1 + z))
    expected = np.average(3 * z / (1 + z), weights=weight)
    assert run_examples("docs/development.md")["kept"] == pytest.approx([expected], abs=2e-3)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []
