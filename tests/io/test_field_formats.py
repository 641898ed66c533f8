"""Files as the field's tools write them."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tifffile

import sparsecore as sc
from sparsecore.cli import main
from sparsecore.io import read_graph, read_groups, read_image, read_scores, read_table
from sparsecore.io.datasets import prepare
from sparsecore.io.reading import reading_by
from sparsecore.io.signals import signal_reading


def file(text):
    return io.BytesIO(text.encode() if isinstance(text, str) else text)


SEURAT = ",p_val,avg_log2FC,cluster,gene\nA,0.5,1,0,A\nB,0.5,1,0,B\nA.1,0.0455003,-1,1,A\nB.1,0.3173105,2,1,B\n"
SCANPY = ",group,names,scores,pvals\n0,T,A,1,0.5\n1,T,B,1,0.5\n2,1,A,-2,0.0455003\n3,1,B,1,0.3173105\n"
UNHEADED = "\n".join(line.rsplit(",", 1)[0] for line in SEURAT.splitlines())


@pytest.mark.quick
@pytest.mark.parametrize("text", [SEURAT, SCANPY, UNHEADED])
def test_a_table_of_several_contrasts_asks_which(text):
    with pytest.raises(ValueError, match=r"among (0|T), 1, with contrast="):
        read_scores(file(text))
    assert read_scores(file(text), contrast=1).to_dict() == pytest.approx({"A": -2, "B": 1}, abs=1e-5)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A\t+Inf\nB\t-inf\nC\t1", {"A": np.inf, "B": -np.inf, "C": 1}),
        ("My report\t\n\t\nA\t2\nB\t1", {"A": 2, "B": 1}),
        ("7157\t2\nNA\t1\n324\t3", {"7157": 2, "row 2": 1, "324": 3}),
        (",names,z\n1,B,2\n0,A,1", {"B": 2, "A": 1}),
        ('"","z"\n"2",5\n"1",6', {0: 5, 1: 6}),
        ("logFC\tz\n7157\t1\t2\n324\t1\t3", {"7157": 2, "324": 3}),
        ("description,symbol,z\nfirst,A,1\nsecond,B,2", {"A": 1, "B": 2}),
    ],
)
def test_names_and_scores(text, expected):
    assert read_scores(file(text)).to_dict() == expected


def test_names_that_could_be_in_two_columns_are_asked_for():
    with pytest.raises(ValueError, match="among mine, yours, with names="):
        read_scores(file("mine,yours,z\na,b,1\nc,d,2"))


def test_versioned_ensembl_identifiers_match():
    scores = pd.Series([5.0, 0.0], ["ENSG00000141510.17", "ENSG00000134982.9"])
    with pytest.warns(UserWarning, match="groups do not help"):
        assert sc.discover(scores, [["ENSG00000141510"]]).groups.members == ((0,),)


BIOGRID = (
    "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tOfficial Symbol Interactor A\t"
    "Official Symbol Interactor B\n1\t10\t20\ta\tb\n2\t20\t30\tb\tc\n3\t-\t30\t-\tc\n"
)


@pytest.mark.quick
@pytest.mark.parametrize(
    "text",
    [
        BIOGRID,
        "#node1\tnode2\tnode1_string_id\tnode2_string_id\tcombined_score\na\tb\t9.x\t9.y\t0.4\nb\tc\t9.y\t9.z\t0.9\n",
        "protein1 protein2 combined_score\na b 635\nb c 524\n",
        "a\tb\t0.9\nb\tc\t0.6\n",
        "a\tb\tbinds\t3\nb\tc\tblocks\t4\n",
        "a,b\nb,c\n",
        "a\tb\tNaN\nb\tc\t0.6\n",
        '<graphml><key id="k" attr.name="Label"/><graph edgedefault="undirected"><node id="1"><data key="k">a</data>'
        '</node><node id="b"/><node id="c"/><edge source="1" target="b"/><edge source="b" target="c" directed="true"/>'
        "</graph></graphml>",
    ],
)
def test_a_network_is_known_for_one(text):
    assert read_groups(file(text)).members == (("a", "b"), ("b", "c"))


def test_biogrid_gives_the_names_that_the_scores_have():
    assert reading_by(read_groups, file(BIOGRID), variables={"10", "20"}).content.members == (
        ("10", "20"),
        ("20", "30"),
    )


def test_graphml_is_read_in_the_encoding_that_it_declares():
    text = (
        '<?xml version="1.0" encoding="ISO-8859-2"?><graphml><graph><edge source="Łódź" target="b"/></graph></graphml>'
    )
    assert list(read_graph(file(text.encode("iso-8859-2")))) == ["Łódź", "b"]


def test_a_gct_file_with_too_few_samples_is_refused():
    with pytest.raises(ValueError, match="declares 3 samples but has 2"):
        read_table(file("#1.2\n1\t3\nNAME\tDescription\ts1\ts2\nA\tna\t1\t2\n"))


@pytest.mark.parametrize("phenotypes", [("-9", "0.5", "0", "1.5"), ("0", "1", "2", "2")])
def test_plinks_missing_phenotypes_are_dropped(phenotypes):
    rows = [f"F I{k} 0 0 1 {each} {k % 3}" for k, each in enumerate(phenotypes)]
    with pytest.warns(UserWarning, match="PLINK"):
        table = read_table(file("\n".join(["FID IID PAT MAT SEX PHENOTYPE rs1_A", *rows])))
    dataset = prepare(table, "PHENOTYPE", None)
    assert (dataset.y.tolist(), list(dataset.X)) == (list(map(float, phenotypes[1:])), ["SEX", "rs1_A"])


ROWS = "".join(f"{k}.5,{(-1) ** k * 0.25}\n" for k in range(40))


@pytest.mark.quick
@pytest.mark.parametrize(
    "text",
    [
        *(f"{name},level\n{ROWS}" for name in ("seconds", "timestamp", "Year", "Wavelength (nm)", "TimeStamp")),
        f"x-axis,1\nsecond,Volt\n{ROWS}",
        f"Model,DSO 2\nPoints,40\nGain,2\n\nA,CH1\n(s),(mV)\n{ROWS}End of file\nMean,0\n",
        "a long line of the preamble\n" * 60 + f"time,level\n{ROWS}",
        "date,level\n" + "".join(f"2024-01-01 10:{k:02},{(-1) ** k * 0.25}\n" for k in range(40)),
    ],
)
def test_an_instruments_table(text):
    found = signal_reading(file(text)).content.signal(None)
    assert (found.content.values.tolist(), found.doubts) == ([0.25, -0.25] * 20, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,voltage\n0,\n1,\n2,\n", "'voltage' is empty"),
        (ROWS, "among column 1, column 2"),
        (f"time,level\n{ROWS}40.5,OVLD\n{ROWS}", "line 42 has 'OVLD'"),
        (f"time,level\n{ROWS}40.5", "Line 42 has 1 cells"),
    ],
)
def test_a_signal_that_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        signal_reading(file(text)).content.signal(None)


def test_a_signal_is_not_smoothed_across_a_break_and_other_columns_stay(tmp_path, capsys):
    time, level = np.r_[0:200, 500:700, 704:1200:5, 5000], np.repeat([0, 0.6, 0, 0.6], [200, 200, 100, 1])
    noisy = level + np.random.default_rng(0).normal(0, 0.3, len(time))
    others = {"time": time.astype(str), "code": [f"{k:05}" for k in time], "note": "NA", "offset": "-1.50"}
    pd.DataFrame(others | {"level": noisy}).to_csv(tmp_path / "in.csv", index=False)
    assert main(["denoise", str(tmp_path / "in.csv"), str(tmp_path / "out.csv"), "--column", "level"]) == 0
    assert "at line 202, 402, 502" in capsys.readouterr().err
    written = pd.read_csv(tmp_path / "out.csv", dtype=dict.fromkeys(others, str), keep_default_na=False)
    assert written[list(others)].to_dict("list") == pd.DataFrame(others).to_dict("list")
    np.testing.assert_allclose(written["level"][200:400], sc.denoise(noisy[200:400]).image)


LEVELS = np.clip(np.indices((64, 80)).sum(axis=0) + np.random.default_rng(0).normal(40, 10, (64, 80)), 0, 255).astype(
    "u1"
)


def tiff(*pages):
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        for pixels, options in pages:
            writer.write(pixels, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pages",
    [
        [(LEVELS[None], {})],
        [(LEVELS[..., None], {})],
        [(LEVELS[::4, ::4], {"subfiletype": 1}), (LEVELS, {})],
        [(LEVELS[::8, ::8], {}), (LEVELS, {})],
    ],
)
def test_a_tiff_of_one_picture(pages):
    np.testing.assert_array_equal(read_image(file(tiff(*pages))), LEVELS)


def test_an_appended_stack_and_a_fourth_band_are_refused():
    with pytest.raises(ValueError, match="stack"):
        read_image(file(tiff(*[(LEVELS, {})] * 3)))
    with pytest.raises(ValueError, match="neither colour nor alpha"):
        read_image(file(tiff((np.dstack([LEVELS] * 4), {"photometric": "rgb", "extrasamples": [0]}))))


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (LEVELS, {"colormap": (257 * np.clip(3 * np.arange(256) - [[0], [255], [510]], 0, 255)).astype("u2")}),
        (LEVELS - np.float32(1000), {"photometric": "miniswhite"}),
    ],
)
def test_the_levels_are_denoised_and_their_look_is_kept(tmp_path, pixels, options):
    (tmp_path / "in.tif").write_bytes(tiff((pixels, options)))
    assert main(["denoise", str(tmp_path / "in.tif"), str(tmp_path / "out.tif")]) == 0
    with tifffile.TiffFile(tmp_path / "in.tif") as before, tifffile.TiffFile(tmp_path / "out.tif") as after:
        np.testing.assert_array_equal(after.asarray(), sc.denoise(pixels).image)
        np.testing.assert_array_equal(after.pages[0].colormap, before.pages[0].colormap)
        assert after.pages[0].photometric == before.pages[0].photometric


def test_a_console_that_lacks_a_character_loses_nothing(tmp_path):
    (tmp_path / "in.tif").write_bytes(tiff((LEVELS, {})))
    command = [sys.executable, "-m", "sparsecore", "denoise", tmp_path / "in.tif", tmp_path / "out.tif"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"The noise is white" in said
    assert read_image(tmp_path / "out.tif").shape == LEVELS.shape


def test_advice_names_a_flag_that_the_command_has(tmp_path, capsys):
    (scores := tmp_path / "a.rnk").write_text("A\t2,041\nB\t-2,556\n", "utf-8")
    (table := tmp_path / "t.csv").write_text("y,x,blank\n1,2,\n2,1,\n4,4,\n", "utf-8")
    cases = (
        (["discover", str(scores)], "--decimal", ","),
        (["fit", str(table), "--target", "y"], "--leave-out", "blank"),
    )
    for command, flag, value in cases:
        assert main([*command, "--out", str(tmp_path)]) == 2
        assert f"with {flag}." in capsys.readouterr().err
        assert main([*command, "--out", str(tmp_path), flag, value]) == 0


@pytest.mark.parametrize(
    ("name", "times"),
    [("seconds", pd.Series(1.7e9 + np.arange(64) / 4)), ("date", pd.Series(pd.date_range("2020-02-27", periods=64)))],
)
def test_a_signal_keeps_its_own_time_axis(name, times):
    table = pd.DataFrame({name: times, "level": np.sin(np.arange(64))})
    signal = signal_reading(io.BytesIO(table.to_csv(index=False).encode())).content.signal(None).content
    assert (signal.times.name, signal.times.tolist()) == (name, times.tolist())
