import numpy as np
import pandas as pd
import pytest

import sparsecore as sc
from sparsecore.cli import main


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 5)), columns=["a", "b", "c", "d", "=1+1"])
    frame["y"] = 2 * frame.a - frame.b + rng.normal(size=80)
    frame.to_csv("data.csv", sep=";", decimal=",")
    (tmp_path / "groups.csv").write_text("group,member\nab,a\nab,b\n@cd,c\n@cd,d\n", "utf-8")
    return frame


def test_fit_writes_what_the_estimator_finds_and_keeps_names_as_text(table, capsys):
    assert main(["fit", "data.csv", "--target", "y", "--groups", "groups.csv", "--out", "new/out"]) == 0
    model = sc.SparseRegressor(sc.SetCover([[0, 1], [2, 3]]), random_state=0).fit(table.drop(columns="y"), table.y)
    coefficients, groups = pd.read_csv("new/out/coefficients.csv"), pd.read_csv("new/out/groups.csv")
    assert list(coefficients.columns[:4]) == ["feature", "mean", "std", "inclusion"]
    np.testing.assert_allclose(coefficients["mean"], model.coef_, atol=1e-5)
    assert groups[["group", "size"]].to_numpy().tolist() == [["ab", 2], ["'@cd", 2], ["'=1+1", 1]]
    assert "1 in no group" in capsys.readouterr().out


def test_fit_reports_what_is_selected_and_what_cannot_be_told_apart(table, capsys):
    table.assign(twin=table.a).to_csv("data.csv", index=False)
    assert main(["fit", "data.csv", "--target", "y", "--out", "out", "--fdr", "0.02"]) == 0
    assert "cannot tell apart the variables a and twin" in capsys.readouterr().out
    assert pd.read_csv("out/selected.csv")["name"].tolist() == ["b"]
    assert pd.read_csv("out/credible_sets.csv").groupby("set")["member"].agg(list).tolist() == [["b"], ["a", "twin"]]


def test_a_mistyped_response_is_named_and_student_noise_withstands_it(table, capsys):
    table.assign(y=table.y.mask(table.index == 4, 3000)).to_csv("data.csv", index=False)
    assert main(["fit", "data.csv", "--target", "y", "--out", "out"]) == 0
    assert "warning: The response in row 5 is an outlier" in capsys.readouterr().err
    assert main(["fit", "data.csv", "--target", "y", "--out", "out", "--noise", "student"]) == 0
    assert not capsys.readouterr().err
    np.testing.assert_allclose(pd.read_csv("out/coefficients.csv")["mean"][:2], [2, -1], atol=0.3)


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1), (0.5, 1.5)])
def test_two_values_are_classes(table, labels, capsys):
    table.assign(y=np.where(table.y > 0, labels[1], labels[0])).to_csv("data.csv", index=False)
    assert main(["fit", "data.csv", "--target", "y", "--out", "out"]) == 0
    assert f"favour the class {labels[1]}" in capsys.readouterr().out
    assert pd.read_csv("out/coefficients.csv")["lower"][0] > 0


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--groups groups.csv --out .", "overwrite the input"),
        ("--prior set-cover --out out", "needs groups"),
        ("--log2 --out out", "positive values"),
        ("--always-in age --out out", "not a column"),
        ("--fdr 10 --out out", "--fdr must be"),
        ("--out data.csv", "Cannot make"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, cause, capsys):
    assert main(["fit", "data.csv", "--target", "y", *arguments.split()]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message


@pytest.mark.usefixtures("table")
@pytest.mark.slow
def test_a_continuous_prior_leaves_inclusion_empty_and_says_why(capsys):
    assert (
        main(
            ["fit", "data.csv", "--target", "y", "--groups", "groups.csv", "--out", "out", "--prior", "group-horseshoe"]
        )
        == 0
    )
    groups = pd.read_csv("out/groups.csv", index_col="group")
    assert groups.inclusion.isna().all()
    assert groups.effect.idxmax() == "ab"
    assert "no inclusion probabilities" in capsys.readouterr().out


@pytest.mark.slow
def test_leukemia_runs_as_it_is(data, tmp_path):
    table, classes, groups = (
        str(data / "tables" / name) for name in ("Leukemia_hgu95av2.trim.gct", "Leukemia.cls", "h.all.v7.0.symbols.gmt")
    )
    options = ["--classes", classes, "--groups", groups, "--out", str(tmp_path), "--effort", "0.05"]
    assert main(["fit", table, "--target", "class", *options]) == 0
    assert pd.read_csv(tmp_path / "groups.csv").inclusion.sum() > 1


def test_birthwt_runs_as_it_is(data, tmp_path):
    files = [str(data / "tables" / name) for name in ("birthwt.csv", "birthwt_groups.gmt")]
    assert main(["fit", files[0], "--target", "bwt", "--groups", files[1], "--out", str(tmp_path)]) == 0
    inclusion = pd.read_csv(tmp_path / "groups.csv", index_col="group").inclusion
    # Hosmer and Lemeshow's well-known result: uterine irritability matters, and physician visits do not.
    assert inclusion["ui"] > 0.9 > 0.5 > inclusion["ftv"]
