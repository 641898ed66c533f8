"""The site's pages: an index, the exhibits, a page for each prior, and the lessons."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import urlencode

from pages.site.exhibits import PAGES, Exhibit, of_prior
from pages.site.markup import from_markdown, inline, logo, mathml, page, scripts
from sparsecore.arrays import Callback
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.io.lessons import Lesson, Step
from sparsecore.views.host import Host

_MAY_NOT_CONVERGE = {"signal", "network", "design", "background"}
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


def _exhibits(exhibits: Iterable[Exhibit], tick: Callback) -> str:
    return "".join(f"<h2>{html.escape(each.heading)}</h2>{each.to_html(tick)}" for each in exhibits)


def _step(number: int, step: Step, tick: Callback) -> str:
    """The result is in the file, but hidden until the reader has chosen."""
    controls = dict.fromkeys(step.show[:2], 5)
    link = f"/{step.route}?{urlencode(step.settings)}"
    shown = Exhibit("", link, step.charts, controls, is_checked=step.route in _MAY_NOT_CONVERGE)
    facts = shown.opened(Host()).view().numbers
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
        f"{shown.to_html(tick)}</div></section>"
    )


def site_files(
    lessons: Mapping[str, Lesson],
    tick: Callback = lambda: None,
    pages: Mapping[str, Sequence[Exhibit]] = PAGES,
    cards: Sequence[Card] = tuple(CARDS.values()),
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. ``tick`` is called after each frame."""
    menu = {"index.html#lessons": "Lessons", "index.html#gallery": "Gallery"}
    menu |= {_file(title): title for title in pages}

    def framed(title: str, body: str) -> bytes:
        header = f'<nav><a href="index.html">{logo()}</a>{_links(menu)}</nav>'
        return page(title, f"{header}<main><h1>{html.escape(title)}</h1>{body}</main>")

    lesson_titles = {
        _file(f"lesson {n} {key}"): f"{n}. {each.title}" for n, (key, each) in enumerate(lessons.items(), 1)
    }
    prior_titles = {_file(f"prior {card.key}"): card.title for card in cards}
    index = f"<p>{_ABOUT}</p>{_exhibits([_OPENING], tick)}"
    for heading, titles in {"Lessons": lesson_titles, "Gallery": prior_titles}.items():
        index += f'<h2 id="{heading.lower()}">{heading}</h2><p class="columns">{_links(titles, "<br>")}</p>'
    yield "index.html", framed("Structured sparsity, in pictures", index)
    yield "sparsecore.js", scripts().encode()
    for title, exhibits in pages.items():
        yield _file(title), framed(title, _exhibits(exhibits, tick))
    for file, card in zip(prior_titles, cards, strict=True):
        yield (
            file,
            framed(
                card.title, from_markdown(card.story) + mathml(card.formula, True) + _exhibits(of_prior(card), tick)
            ),
        )
    following = [*lesson_titles.items(), ("index.html#lessons", "all the lessons")][1:]
    for file, lesson, (onwards, title) in zip(lesson_titles, lessons.values(), following, strict=True):
        steps = "".join(_step(number, step, tick) for number, step in enumerate(lesson.steps, 1))
        link = f'<a class="step primary" href="{html.escape(onwards)}">Next: {html.escape(title)} →</a>'
        yield file, framed(lesson.title, from_markdown(lesson.summary) + steps + link)
