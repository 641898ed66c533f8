"""The site's pages: an index, the exhibits, a page for each prior, and the lessons."""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from urllib.parse import urlencode

from pages.site.exhibits import PAGES, Exhibit, of_prior
from pages.site.markup import from_markdown, inline, logo, mathml, page, scripts
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.io.lessons import Lesson, Step
from sparsecore.progress import progress_bar
from sparsecore.reproduce.jobs import in_processes
from sparsecore.views.host import Host

_MAY_NOT_CONVERGE = {"signal", "network", "design", "background"}
_SLOW = {"learning", "network"}  # each stop of a slider there is a fit of a second or so
_SLOW_SETTINGS = {("view", "Run many"), ("handles", "true"), ("picture", "Map")}
_OPENING = Exhibit("What does knowing the groups buy you?", "/", ("home",), {"shown": 21})
_ABOUT = (
    "Many signals are mostly zero, and the rest comes in overlapping groups. These pages show what priors that know "
    "the groups do. Every picture was computed beforehand by sparsecore, so each slider stops at the values listed "
    "under it. The app itself takes any value, and your own data."
)


def _file(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower()) + ".html"


def _links(titles: Mapping[str, str], between: str = " ") -> str:
    return between.join(f'<a href="{html.escape(file)}">{html.escape(title)}</a>' for file, title in titles.items())


def _exhibits(exhibits: Iterable[Exhibit]) -> str:
    return "".join(f"<h2>{html.escape(each.heading)}</h2>{each.to_html(Host())}" for each in exhibits)


def _step(number: int, step: Step, host: Host) -> str:
    """The result is in the file, but hidden until the reader has chosen."""
    is_slow = step.route in _SLOW or not _SLOW_SETTINGS.isdisjoint(step.settings)
    controls = dict.fromkeys(step.show[:2], 3 if is_slow else 5)
    link = f"/{step.route}?{urlencode(step.settings)}"
    shown = Exhibit("", link, step.charts, controls, is_checked=step.route in _MAY_NOT_CONVERGE)
    facts = shown.opened(host).view(is_enough=lambda view: not step.lacking(view.numbers)).numbers
    explanation = "" if step.lacking(facts) else step.explained(facts)
    buttons = "".join(
        f'<button class="step" disabled data-is-right="{str(choice == step.answer).lower()}">{inline(choice)}</button>'
        for choice in step.choices
    )
    answer = from_markdown(f"**{step.answer}.** {explanation}")
    return (
        f'<section class="lesson-step"><h2>Step {number}</h2>{from_markdown(step.text)}'
        f'{from_markdown(f"**Predict: {step.question}**")}<div class="choices">{buttons}</div>'
        f'<div class="result" hidden><div class="told"><p class="verdict" role="status"></p>{answer}</div>'
        f"{shown.to_html(host)}</div></section>"
    )


def _lesson(lesson: Lesson, onwards: str, title: str) -> str:
    host = Host()
    steps = "".join(_step(number, step, host) for number, step in enumerate(lesson.steps, 1))
    link = f'<a class="step primary" href="{html.escape(onwards)}">Next: {html.escape(title)} →</a>'
    return from_markdown(lesson.summary) + steps + link


def _prior(card: Card) -> str:
    return from_markdown(card.story) + mathml(card.formula, True) + _exhibits(of_prior(card))


def _index(lists: Mapping[str, Mapping[str, str]]) -> str:
    body = f"<p>{_ABOUT}</p>{_exhibits([_OPENING])}"
    for heading, titles in lists.items():
        body += f'<h2 id="{heading.lower()}">{heading}</h2><p class="columns">{_links(titles, "<br>")}</p>'
    return body


def _framed(header: str, file: str, title: str, body: Callable[[], str]) -> tuple[str, bytes]:
    return file, page(title, f"{header}<main><h1>{html.escape(title)}</h1>{body()}</main>")


def site_files(
    lessons: Mapping[str, Lesson],
    pages: Mapping[str, Sequence[Exhibit]] = PAGES,
    cards: Sequence[Card] = tuple(CARDS.values()),
    *,
    n_jobs: int = 1,
) -> dict[str, bytes]:
    """Each file's content, by its name."""
    numbered = enumerate(lessons.items(), 1)
    lesson_titles = {_file(f"lesson {n} {key}"): f"{n}. {each.title}" for n, (key, each) in numbered}
    prior_titles = {_file(f"prior {card.key}"): card.title for card in cards}
    page_titles = {_file(title): title for title in pages}
    following = [*lesson_titles.items(), ("index.html#lessons", "all the lessons")][1:]
    # The slowest come first, so that no core is left waiting at the end.
    bodies = [
        *(partial(_lesson, lesson, *onwards) for lesson, onwards in zip(lessons.values(), following, strict=True)),
        *(partial(_exhibits, each) for each in pages.values()),
        *(partial(_prior, each) for each in cards),
        partial(_index, {"Lessons": lesson_titles, "Gallery": prior_titles}),
    ]
    titles = lesson_titles | page_titles | prior_titles | {"index.html": "Structured sparsity, in pictures"}
    menu = {"index.html#lessons": "Lessons", "index.html#gallery": "Gallery"} | page_titles
    header = f'<nav><a href="index.html">{logo()}</a>{_links(menu)}</nav>'
    files = in_processes(n_jobs)(
        [partial(_framed, header, *named, body) for named, body in zip(titles.items(), bodies, strict=True)]
    )
    progress = progress_bar("Computing", iterable=files, total=len(bodies), unit=" pages")
    return {**dict(iter(progress)), "sparsecore.js": scripts().encode()}
