"""The docstrings of the public names are complete, their examples hold, and the reference is made from them."""

import doctest
import inspect
from dataclasses import is_dataclass

import pytest

from docs.build_reference import MODULES, PAGE, is_property, parsed, public_members, public_names, reference, signature


def public_objects():
    """Each once, though many classes may inherit a method."""
    found = {}
    for module in MODULES:
        for name, owner in public_names(module).items():
            found[owner] = name
            for label, member in public_members(owner).items():
                found.setdefault(member, f"{name}.{label}")
    return found


PUBLIC = public_objects()
WITH_EXAMPLES = {each: name for each, name in PUBLIC.items() if ">>>" in (inspect.getdoc(each) or "")}


def described(entries):
    return {name.strip(" *\\") for entry in entries if any(entry.desc) for name in entry.name.split(",")}


@pytest.mark.parametrize("documented", PUBLIC, ids=PUBLIC.get)
def test_each_parameter_and_result_is_documented(documented):
    doc = parsed(documented)
    assert any(doc["Summary"])
    if is_property(documented):
        return
    expected, parameters = set(signature(documented).parameters), described(doc["Parameters"])
    if is_dataclass(documented):  # a result's fields are read, not passed
        parameters |= described(doc["Attributes"]) & expected
    assert parameters == expected
    if not inspect.isclass(documented) and inspect.signature(documented).return_annotation not in (None, "None"):
        assert any(any(entry.desc) for entry in [*doc["Returns"], *doc["Yields"]])


@pytest.mark.parametrize("documented", WITH_EXAMPLES, ids=WITH_EXAMPLES.get)
def test_an_example_prints_what_it_shows(documented):
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(documented), {}, PUBLIC[documented], None, None)
    report = []
    doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE).run(example, out=report.append)
    assert not report, "".join(report)


def test_the_reference_is_up_to_date():
    is_current = PAGE.read_text("utf-8") == reference()
    assert is_current, "run: python docs/build_reference.py"
