"""Write docs/reference.md from the docstrings of the public names. Run it as ``python docs/build_reference.py``."""

import importlib
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter

from sparsecore.priors.base import Prior

PAGE = Path(__file__).with_name("reference.md")
MODULES = (
    "sparsecore",
    "sparsecore.shrinkage",
    "sparsecore.baselines",
    "sparsecore.io",
    "sparsecore.experiments",
    "sparsecore.plots",
)
LISTS = ("Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns")
OPENING = """# Reference

Every public name, as `help()` describes it. The [tutorial](tutorial.md) is the place to start, and the
[interface page](interface.md) says what stays stable. This page is written by `docs/build_reference.py`, so to change
it, edit the docstring and run that script."""


def public_names(module: str) -> dict[str, Any]:
    found = importlib.import_module(module)
    return {name: getattr(found, name) for name in sorted(found.__all__, key=str.lower)}


def public_members(owner: Any) -> dict[str, Any]:
    """The methods and properties that this package gives a class. Those from scikit-learn are left out.

    A prior's members mostly serve the engines, so of those only the ones with a Returns section count as public.
    """
    bases = [base for base in getattr(owner, "__mro__", ())[::-1] if base.__module__.startswith("sparsecore.")]
    members = {name: getattr(owner, name, None) for base in bases for name in vars(base) if not name.startswith("_")}
    members = {name: each for name, each in members.items() if is_property(each) or _is_our_function(each)}
    return {name: each for name, each in members.items() if Prior not in bases or parsed(each)["Returns"]}


def is_property(member: Any) -> bool:
    return isinstance(member, property | cached_property)


def _is_our_function(member: Any) -> bool:
    return inspect.isroutine(member) and member.__module__.startswith("sparsecore.")


def parsed(documented: Any) -> NumpyDocString:
    return NumpyDocString(inspect.getdoc(documented) or "")


def signature(function: Any) -> inspect.Signature:
    """Without ``self``, and without the annotations, which the docstring gives in words."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters if each.name != "self"])


def _inline(text: str) -> str:
    """Code keeps one pair of backticks. Elsewhere, what Markdown would take for emphasis or HTML is escaped."""
    pieces = text.replace("``", "`").split("`")
    pieces[::2] = [re.sub(r"([*<]|(?<!\w)_|_(?!\w))", r"\\\1", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def _paragraphs(lines: list[str]) -> Iterator[str]:
    for paragraph in filter(None, re.split(r"\n{2,}", "\n".join(lines).strip("\n"))):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif paragraph.startswith(" "):
            yield f"```text\n{inspect.cleandoc(paragraph)}\n```"
        else:
            yield _inline(paragraph)


def _item(entry: Parameter) -> str:
    label = f"`{entry.name}`" if entry.name else ""
    kind = f"*{_inline(entry.type)}*" if entry.type else ""
    return f"- {' '.join(filter(None, [label, kind]))}: {_inline(' '.join(' '.join(entry.desc).split()))}"


def _description(name: str, documented: Any) -> Iterator[str]:
    if not is_property(documented):
        yield f"```text\n{name}{signature(documented)}\n```"
    doc = parsed(documented)
    yield from _paragraphs([*doc["Summary"], "", *doc["Extended Summary"]])
    for section in (*LISTS, "Notes", "References", "Examples"):
        if any(doc[section]):
            yield f"**{section}**"
            yield from ["\n".join(map(_item, doc[section]))] if section in LISTS else _paragraphs(doc[section])


def _link(heading: str, label: str) -> str:
    return f"[`{label}`](#{heading.lower().replace('.', '')})"


def _module(module: str) -> Iterator[str]:
    """A member that several classes share is described under the first of them."""
    names = public_names(module)
    described: dict[tuple[str, str | None], str] = {}
    yield f"## {module}"
    yield from _paragraphs(parsed(importlib.import_module(module))["Summary"])
    yield ", ".join(_link(f"{module}.{name}", name) for name in names)
    for name, owner in names.items():
        yield f"### {module}.{name}"
        yield from _description(name, owner)
        members = {(label, inspect.getdoc(each)): each for label, each in public_members(owner).items()}
        if shared := [_link(described[label, doc], label) for label, doc in members if (label, doc) in described]:
            yield f"It also has {', '.join(shared)}."
        for (label, doc), member in members.items():
            if (label, doc) not in described:
                described[label, doc] = f"{name}.{label}"
                yield f"#### {name}.{label}"
                yield from _description(label, member)


def reference() -> str:
    contents = "\n".join(f"- {_link(module, module)}" for module in MODULES)
    return "\n\n".join([OPENING, contents, *(block for module in MODULES for block in _module(module))]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
