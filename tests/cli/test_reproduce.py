import json
import re

import pandas as pd
import pytest
from distributed import LocalCluster

from sparsecore.cli import main
from sparsecore.reproduce import recovery_studies
from sparsecore.reproduce.jobs import Runner
from sparsecore.reproduce.results import SHIPPED, read_results
from sparsecore.reproduce.verdicts import findings


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    assert main(["reproduce", "figure11", "--runs", "1", "--out", str(out)]) == 0
    return out


@pytest.mark.slow
def test_any_number_of_jobs_and_a_cluster_give_the_same_files(alone, tmp_path):
    command = ["reproduce", "figure11", "--runs", "1", "--out"]
    assert main([*command, str(tmp_path / "two"), "--jobs", "2"]) == 0
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert main([*command, str(tmp_path / "dask"), "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.workers[0].state.executed_count >= 5
    for name in ("figure11.csv", "manifest.json", "figure11.html"):
        assert len({(each / name).read_bytes() for each in (alone, *tmp_path.iterdir())}) == 1

    entry = json.loads((alone / "manifest.json").read_text("utf-8"))["studies"]["figure11"]
    assert entry["seeds"] == {"scored": [0], "tuning": [1_000_000]}
    assert {"python", "sparsecore", "numpy"} <= set(entry["versions"])
    page = (alone / "figure11.html").read_text("utf-8")
    assert "Plotly.newPlot" in page
    assert not re.search(r"<(script|link)[^>]* (src|href)=", page)


def test_a_cluster_with_no_workers_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sparsecore.reproduce.jobs._PATIENCE", 3)
    with LocalCluster(n_workers=0, protocol="tcp", host="127.0.0.1", dashboard_address=None) as cluster:
        assert main(["reproduce", "figure10", "--out", str(tmp_path), "--scheduler", cluster.scheduler_address]) == 2
    assert "has no workers" in capsys.readouterr().err


def test_an_interrupted_run_is_taken_up_where_it_stopped(tmp_path):
    done = []

    def job(number):
        if number == 2 and "stopped" not in done:
            done.append("stopped")
            raise KeyboardInterrupt
        done.append(number)
        return number / 3

    jobs = {(number,): lambda number=number: job(number) for number in range(4)}
    with pytest.raises(KeyboardInterrupt):
        Runner(tmp_path)("Runs", jobs)
    assert Runner(tmp_path)("Runs", jobs) == {(number,): number / 3 for number in range(4)}
    assert done == [0, 1, "stopped", 2, 3]


def test_todays_code_gives_the_shipped_numbers(tmp_path):
    assert main(["reproduce", "figures7-9", "--out", str(tmp_path)]) == 0
    shipped = read_results()
    for part, table in read_results(tmp_path)["figures7-9"].tables.items():
        pd.testing.assert_frame_equal(table, shipped["figures7-9"].tables[part], atol=1e-4)
    tuned = json.loads((SHIPPED / "manifest.json").read_text("utf-8"))["studies"]["figure10"]["tuned"]["Chain"]
    again = pd.DataFrame(recovery_studies._scores(recovery_studies._CHAIN, tuned, 0))
    assert again["score"].tolist() == pytest.approx(shipped["figure10"].scores.query("seed == 0")["score"], abs=2e-3)


@pytest.mark.slow
def test_substitutes_are_labelled(tmp_path, monkeypatch):
    monkeypatch.setattr("sparsecore.reproduce.inputs._NETWORK_SIZES", {"Small": (24, 2)})
    assert main(["reproduce", "table1", "--runs", "1", "--substitutes", "--out", str(tmp_path)]) == 0
    result = read_results(tmp_path)["table1"]
    assert result.substitutes
    assert result.command.endswith("--substitutes")
    assert set(result.scores["setting"]) == {"Scale-free 24 (substitute)"}
    assert "not on the paper's data" in (tmp_path / "table1.html").read_text("utf-8")


def test_the_structure_studies_run_and_are_judged(tmp_path, monkeypatch):
    monkeypatch.setattr("sparsecore.reproduce.structure_studies.N_TASKS", 60)
    monkeypatch.setattr("sparsecore.reproduce.structure_studies._TOY_BETAS", (0.0, 0.01))
    assert main(["reproduce", "structure-toy", "--runs", "1", "--out", str(tmp_path)]) == 0
    result = read_results(tmp_path)["structure-toy"]
    assert result.scores.groupby("setting")["method"].nunique().tolist() == [4, 4, 4]
    sampled = result.tables["_found"].query("method == 'sampling'")
    found = ", ".join(str(int(run.exact and run.share >= 0.9)) for run in sampled.itertuples())
    assert f"with sampling in {found}." in list(findings("structure-toy", result).values())[1].detail


@pytest.mark.parametrize(
    ("arguments", "manifest", "cause"),
    [
        ("table2", None, "Put images/house256.png, "),
        ("figure12", None, "video/frame_0070.png"),
        ("all", None, "--substitutes"),
        ("figure13", None, "invalid choice"),
        ("figure10 --runs 0", None, "--runs must be"),
        ("figure10", '{"name": "mine"}', "not a manifest"),
        ("figure10", '{"format": 2, "studies": {}}', "later release"),
    ],
)
def test_what_is_wrong_is_said_before_any_work(arguments, manifest, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("SPARSECORE_DATA", raising=False)
    monkeypatch.setenv("SPARSECORE_CACHE", str(tmp_path / "cache"))
    if manifest:
        (tmp_path / "manifest.json").write_text(manifest, "utf-8")
    assert main(["reproduce", *arguments.split(), "--out", str(tmp_path)]) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert [each.read_text("utf-8") for each in tmp_path.iterdir()] == ([manifest] if manifest else [])


def test_a_folder_in_format_1_opens(tmp_path):
    entry = {"command": "c", "runs": 1, "substitutes": False, "tables": {"": ["setting", "seed", "method", "score"]}}
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 1, "studies": {"table2": entry}}), "utf-8")
    (tmp_path / "table2.csv").write_text("setting,seed,method,score\nHouse,0,SCP,28.9\n", "utf-8")
    assert read_results(tmp_path)["table2"].scores["score"].tolist() == [28.9]
    (tmp_path / "table2.csv").write_text("setting;seed;method;score\nHouse;0;SCP;28,9\n", "utf-8")
    with pytest.raises(ValueError, match=r"columns of table2\.csv have been changed"):
        read_results(tmp_path)
