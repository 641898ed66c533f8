"""Lessons: TOML files of steps, each a link to a page, a question, and choices that the page's numbers decide."""

import math
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from sparsecore.io.reading import Reading
from sparsecore.io.source import brief, read_bytes, to_text

FORMAT = 2
# The parts of a link that say where the reader is, and not what the page shows.
NOT_SETTINGS = ("lesson", "step", "answers", "present")
_NAME = r"[A-Za-z][\w.-]*"
_FACTOR = re.compile(rf"-?(\d+(\.\d+)?|\.\d+)|{_NAME}")
_SLOT = re.compile(r"\{\{([\w.-]+)(?::(\+?\.\d[f%]))?\}\}")

Facts = Mapping[str, float]


@dataclass(frozen=True)
class Step:
    route: str
    settings: tuple[tuple[str, str], ...]
    text: str
    question: str
    choices: Mapping[str, str]  # each with the condition that would make it right, or ""
    answer: str
    explanation: str
    show: tuple[str, ...]
    charts: tuple[str, ...]

    def holds(self, choice: str, facts: Facts) -> bool | None:
        """None if the choice has no condition, or the page lacks a number that it names."""
        try:
            return all(_compare(each, facts) for each in self.choices[choice].split(" and "))
        except KeyError:
            return None

    def lacking(self, facts: Facts) -> list[str]:
        """The numbers that the explanation and the answer's condition name, but the page does not have."""
        tested = re.findall(_NAME, self.choices[self.answer].replace(" and ", " "))
        return sorted({*tested, *(name for name, _ in _SLOT.findall(self.explanation))} - set(facts))

    def slips(self) -> list[str]:
        """Braces that are not filled in: malformed placeholders, and any outside the explanation."""
        texts = [_SLOT.sub("", self.explanation), self.text, self.question, *self.choices]
        return [each for text in texts for each in re.findall(r"\{\{[^{}]{0,60}\}*|\{[a-z_]+\.[^{}\s]{1,60}\}+", text)]

    def explained(self, facts: Facts) -> str:
        return _SLOT.sub(lambda at: format(facts[at[1]], at[2] or ".2f"), self.explanation)


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[Step, ...]


def _is_comparison(text: str) -> bool:
    return ("<" in text or ">" in text) and all(_FACTOR.fullmatch(each.strip()) for each in re.split("[<>*]", text))


def _compare(comparison: str, facts: Facts) -> bool:
    def value(term: str) -> float:
        factors = map(str.strip, term.split("*"))
        return math.prod(float(each) if re.match(r"[-\d.]", each) else facts[each] for each in factors)

    terms, signs = map(value, re.split("[<>]", comparison)), re.findall("[<>]", comparison)
    return all(
        left < right if sign == "<" else left > right
        for sign, (left, right) in zip(signs, pairwise(terms), strict=True)
    )


def read_lessons(folder: Path, routes: Collection[str]) -> Reading[dict[str, Lesson]]:
    """In the order of their numbers, and then their names. A lesson's key is its file's name, less any number.

    A file that cannot be used is left out with a doubt, unless no other can be used either.
    """
    files = sorted(each for each in folder.glob("*.toml") if not each.name.startswith("."))
    files.sort(key=lambda each: int(number[0]) if (number := re.match(r"\d+", each.name)) else math.inf)
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; lessons are the files in one whose names end in .toml.")
    lessons: dict[str, Lesson] = {}
    doubts = []
    for path in files:
        try:
            if (key := re.sub(r"^\d+[-_ ]+(?=.)", "", path.stem)) in lessons:
                raise ValueError("another file has the same name after its number")
            lessons[key] = _lesson(tomllib.loads("\n".join(to_text(read_bytes(path, 1)).splitlines())), routes)
        except (RecursionError, ValueError) as error:
            cause = "its brackets are nested too deeply" if isinstance(error, RecursionError) else brief(error, 200)
            doubts.append(f"The lesson {path.name} cannot be used: {cause}.")
            continue
        doubts += [
            f"In step {number} of {path.name}, {brief(slip)} is not filled in; a placeholder goes in the explanation, "
            "as {{name}} or {{name:.2f}}."
            for number, step in enumerate(lessons[key].steps, 1)
            for slip in step.slips()[:1]
        ]
    if doubts and not lessons:
        raise ValueError(doubts[0])
    return Reading(lessons, doubts=tuple(doubts))


def _checked(table: Any, where: str, required: Mapping[str, type], optional: Mapping[str, type]) -> None:
    kinds, words = {**required, **optional}, {str: "text in quotes", list: "a list", dict: "a table", int: "a number"}
    if not isinstance(table, dict):
        raise ValueError(f"{where} must begin with [[step]]")
    for key in [*table, *required]:
        if key not in kinds:
            raise ValueError(f"{where} has '{key}', which is none of {', '.join(kinds)}")
        if not isinstance(table.get(key), kinds[key]):
            raise ValueError(f"{where} needs '{key}', as {words[kinds[key]]}")


def _lesson(table: dict[str, Any], routes: Collection[str]) -> Lesson:
    if isinstance(table.get("format"), int) and table["format"] > FORMAT:
        raise ValueError(f"this release reads format {FORMAT}, not {table['format']!r}; upgrade sparsecore")
    _checked(table, "it", {"title": str, "step": list}, {"summary": str, "format": int})
    if not table["step"]:
        raise ValueError("it has no steps")
    steps = (_step(each, f"step {number}", routes) for number, each in enumerate(table["step"], 1))
    is_current = table.get("format", 1) == FORMAT
    return Lesson(table["title"], table.get("summary", ""), tuple(steps if is_current else map(_from_format_1, steps)))


def _from_format_1(step: Step) -> Step:
    """Its links could sweep a slider, and two pages opened on something else than they do by default."""
    settings = tuple(each for each in step.settings if not each[0].endswith("sweep"))
    named = dict(settings)
    if step.route == "your-data" and "data" not in named:
        settings += (("data", "Synthetic chain"),)
    compares = named.keys() & {"rivals", "wavelet", "tuning", "map", "graded", "shifts", "patches", "second_pass"}
    if step.route == "denoising" and compares and named.get("added", "White") != "White" and "result" not in named:
        settings += (("result", "The paper's priors, side by side"),)
    show, charts = (tuple(each.removesuffix("_sweep") for each in names) for names in (step.show, step.charts))
    return replace(step, settings=settings, show=show, charts=charts)


def _step(table: Any, where: str, routes: Collection[str]) -> Step:
    required = {"link": str, "question": str, "choices": dict, "answer": str}
    _checked(table, where, required, {"text": str, "explanation": str, "show": list, "charts": list})
    link = urlsplit(table["link"].strip())
    if (route := link.path.strip("/")) not in routes:
        raise ValueError(f"{where} links to '/{route}', which is not a page with a picture")
    if table["answer"] not in table["choices"] or len(table["choices"]) < 2:
        raise ValueError(f"{where} needs two or more choices, and its answer must be one of them, spelled alike")
    for choice, condition in table["choices"].items():
        parts = condition.split(" and ") if isinstance(condition, str) else [""]
        if condition != "" and not all(map(_is_comparison, parts)):
            raise ValueError(f"in {where}, the condition of '{choice}' should be like \"error.SCP < 0.5 * error.SS\"")
    settings = tuple(each for each in parse_qsl(link.query, True) if each[0] not in NOT_SETTINGS)
    return Step(
        route, settings, table.get("text", ""), table["question"], table["choices"], table["answer"],
        table.get("explanation", ""), tuple(map(str, table.get("show", dict(settings)))),
        tuple(map(str, table.get("charts", ()))),
    )  # fmt: skip
