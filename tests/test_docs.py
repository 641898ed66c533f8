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


def test_the_readme_example_finds_its_group():
    assert (run_examples("README.md")["model"].group_inclusion_ > 0.5).tolist() == [False, True, False]


def test_the_interface_examples_hold():
    assert "result" in run_examples("docs/interface.md")


def test_the_example_of_a_new_prior_agrees_with_quadrature():
    z = np.exp(log_z := np.linspace(-20, 20, 4001))
    weight = norm.pdf(log_z, scale=2) * norm.pdf(3, scale=np.sqrt(1 + z))
    expected = np.average(3 * z / (1 + z), weights=weight)
    assert run_examples("docs/development.md")["kept"] == pytest.approx([expected], abs=2e-3)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
