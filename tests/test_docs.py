import re
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
