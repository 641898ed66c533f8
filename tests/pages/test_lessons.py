import re
from pathlib import Path

import pytest

from pages.shell.lesson import BUILT_IN, Bookmark, lessons
from sparsecore.cli import main
from sparsecore.io.lessons import read_lessons
from sparsecore.views.course import LIVE_ROUTES
from tests.links import charts_of, move, numbers_of, sent_charts, view_of, words

LESSONS = read_lessons(BUILT_IN, LIVE_ROUTES).content
BOOKMARKS = [Bookmark(key, each, n) for key, each in LESSONS.items() for n in range(1, len(each.steps) + 1)]
[EXAMPLE] = re.findall(r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8"), re.S)


def choose(app, label):
    next(each for each in app.main.button if each.label == label).click().run()
    assert not app.exception
    return numbers_of(app)


def test_there_are_thirteen_lessons_of_at_least_four_steps():
    assert [len(each.steps) >= 4 for each in LESSONS.values()] == [True] * 13


@pytest.mark.parametrize("bookmark", BOOKMARKS, ids=lambda bookmark: f"{bookmark.key}-{bookmark.number}")
def test_the_stated_answer_is_the_computed_one(follow, bookmark):
    step, app = bookmark.step, follow(bookmark.link(bookmark.number, False))
    assert not any("link" in each.value for each in app.warning)
    assert not sent_charts(app)
    assert all(key in app.session_state for key in step.show)
    facts = choose(app, step.answer)
    assert {each: step.holds(each, facts) for each in step.choices} == {
        each: each == step.answer for each in step.choices
    }, facts
    assert sent_charts(app)
    assert all(any(key.startswith(each) for key in [*charts_of(app), *view_of(app).tables]) for each in step.charts)
    assert "{{" not in app.success[0].value
    assert "step's settings" not in words(app)
    assert not any("The step" in each.value for each in app.warning)


def test_a_moved_control_cannot_falsify_the_explanation(follow):
    app = follow(BOOKMARKS[1].link(2, False))
    choose(app, "About half")
    assert "where you predicted “About half”" in app.info[0].value
    told = app.info[0].value
    for y in 8, 0.5:
        assert move(app, "y", y).info[0].value == told
        assert "Those numbers are for the step's settings" in words(app)
        assert not app.warning
    moved_first = move(follow(BOOKMARKS[1].link(2, False)), "y", 8)
    choose(moved_first, "About half")
    assert moved_first.info[0].value.startswith(told)
    assert BOOKMARKS[1].step.lacking({"mean_at_1.spike-slab": 0}) == ["mean_at_y.spike-slab"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_lecturers_own_lesson_is_listed_and_runs(follow, tmp_path, monkeypatch, request, encoding):
    (tmp_path / "10 mine.toml").write_text(EXAMPLE.replace("Noise", "Noisé"), encoding, newline="\r\n")
    monkeypatch.setenv("SPARSECORE_LESSONS", str(tmp_path))
    lessons.clear()
    request.addfinalizer(lessons.clear)
    bookmark = Bookmark("mine", lessons()[0]["mine"], 1)
    assert any("14. Noisé" in each.proto.body for each in follow("/lessons").get("html"))
    assert bookmark.step.holds(bookmark.step.answer, choose(follow(bookmark.link(1, False)), bookmark.step.answer))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 2", "format = 3", "upgrade"),
        ("question", "quesiton", "step 1 has 'quesiton'"),
        ("/signal", "/etc/passwd", "not a page"),
        ('answer = "', 'answer = "x', "must be one of them"),
        ("error.SCP <", "__import__('os') <", "should be like"),
        ('title = "', "title = “", "line 2"),
        ("[[step]]", "[step]", "needs 'step'"),
        ("error.SCP <", "1111 * " * 40 + "? <", "should be like"),
        ('title = "', "title = " + "[" * 2000, "nested too deeply"),
    ],
)
def test_a_faulty_lesson_is_named_before_the_app_starts(tmp_path, capsys, old, new, cause):
    (tmp_path / "mine.toml").write_text(EXAMPLE.replace(old, new, 1), "utf-8")
    assert main(["--lessons", str(tmp_path)]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert "mine.toml" in message
    assert cause in message


def test_one_broken_lesson_spares_the_rest_and_slips_are_pointed_out(follow, tmp_path, monkeypatch, request):
    (tmp_path / "broken.toml").write_text("title = ", "utf-8")
    slipped = (
        re.sub(r"charts = .*", "", EXAMPLE).replace("{{", "{{ ", 1).replace("answer =", 'charts = ["nope"]\nanswer =')
    )
    (tmp_path / "mine.toml").write_text(slipped, "utf-8")
    monkeypatch.setenv("SPARSECORE_LESSONS", str(tmp_path))
    lessons.clear()
    request.addfinalizer(lessons.clear)
    broken, slip = (each.value for each in follow("/lessons").error)
    assert ("broken.toml" in broken, "not filled in" in slip) == (True, True)
    bookmark = Bookmark("mine", lessons()[0]["mine"], 1)
    choose(app := follow(bookmark.link(1, False)), bookmark.step.answer)
    assert "the chart nope, but this view has estimates" in app.warning[0].value


def test_an_empty_folder_of_lessons_is_no_fault_and_prices_are_no_formula(follow, tmp_path, monkeypatch, request):
    assert read_lessons(tmp_path, LIVE_ROUTES).content == {}
    text = EXAMPLE.replace("The noise is now", "It costs $5 and $10, and $x^2$ is")
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    monkeypatch.setenv("SPARSECORE_LESSONS", str(tmp_path))
    lessons.clear()
    request.addfinalizer(lessons.clear)
    assert r"\$5 and \$10, and $x^2$ is" in words(follow(Bookmark("mine", lessons()[0]["mine"], 1).link(1, False)))


def test_a_step_shows_that_a_fit_did_not_converge(follow):
    bookmark = next(each for each in BOOKMARKS if (each.key, each.number) == (list(LESSONS)[7], 2))
    choose(app := follow(bookmark.link(2, True)), bookmark.step.answer)
    failures = [each.body for each in view_of(app).texts if "did not converge" in each.body]
    assert failures
    assert set(failures) <= {each.value for each in app.warning}
