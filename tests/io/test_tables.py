import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sparsecore import Groups, SetCover, SparseRegressor
from sparsecore.io import read_table
from sparsecore.io.datasets import prepare

pytestmark = pytest.mark.quick

CLEAN = pd.DataFrame({"id": ["Zoë", "b", "c"], "dose": [1234.5, -2.0, np.nan], "arm": ["None", "x", "x"]})


def read(content, **options):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "id,dose,arm\nZoë,1234.5,None\nb,-2,x\nc,NA,x\n",
        'id,dose,arm,\r\nZoë,"1,234.5",None,\r\nb,-2,x,\r\nc,,x,\r\n',
        "Trial, 2024;;\n;;\nid;dose;arm\nZoë;1.234,5;None\n\nb;-2,0;x\nc;#N/A;x\n;;\n",
        "id\tdose\tarm\nZoë\t1.2345E+03\tNone\nid\tdose\tarm\nb\t -2 \tx\nc\t\tx",
    ],
)
def test_ways_of_saving_one_table(text, encoding):
    pd.testing.assert_frame_equal(read(text.encode(encoding)), CLEAN)


def test_samples_in_columns_and_xlsx():
    pd.testing.assert_frame_equal(read("id,Zoë,b,c\ndose,1234.5,-2,\narm,None,x,x", transpose=True), CLEAN)
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [["A title"], [], ["id", "dose", "arm"], ["Zoë", 1234.5, "None"], ["b", -2, "x"], ["c", None, "x"]]:
        book.active.append(row)
    book.save(buffer)
    pd.testing.assert_frame_equal(read(buffer.getvalue()), CLEAN)


def test_gct_with_numbered_classes():
    gct = "#1.2\n2\t2\nNAME\tDescription\ts1\ts2\nA\tna\t1\t2\nB\t\t3\t4\n"
    with pytest.warns(UserWarning, match="read as 'ill', since GSEA.*would read 'well'"):
        assert read(gct, classes=io.BytesIO(b"2 2 1\n# ill well\n1 0\n"))["class"].tolist() == ["ill", "well"]
    table = read(gct, classes=io.BytesIO(b"2 2 1\n# ill well\n1 0\n"), class_order="number")
    assert table.to_dict("list") == {"NAME": ["s1", "s2"], "A": [1, 2], "B": [3, 4], "class": ["well", "ill"]}


def test_real_tables(data):
    folder = data / "tables"
    pd.testing.assert_frame_equal(read_table(folder / "p53.csv"), pd.read_csv(folder / "p53.csv"), check_dtype=False)
    leukemia = read_table(folder / "Leukemia_hgu95av2.trim.gct", classes=folder / "Leukemia.cls")
    assert (leukemia.shape, leukemia.AADAC[0], leukemia["class"].nunique()) == ((48, 9022), -121.2, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\n1,234;2", "decimal comma or a thousands"),
        ("a,b\n1,2\n3,<5\n4,6", "line 3 has '<5'"),
        ("a,b,c\n1,2,3\n4,5", "Line 3 has 2 cells"),
        ("a,a\n1,2", "named 'a'"),
        ("1,2\n3,4", "names every column"),
        ("a,b\n", "at least one row"),
        ("n,b\nx,1\ny,2\nTotal,3", "summary row"),
        ("#1.2\n5\t1\nNAME\tD\ts\nA\tna\t1", "cut short"),
        ("PK\x03\x04 broken", "xlsx"),
    ],
)
def test_bad_tables_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


TRIAL = "id,y,dose,arm,flat\n1,1.5,1,a,7\n2,2.5,,b,7\n3,0.5,3,c,7\n4,,9,a,7\n5,4,4,b,7"


def test_a_category_in_two_spellings_is_not_split_in_silence():
    with pytest.raises(ValueError, match="both 'low' and 'LOW'"):
        prepare(read("y,arm\n-,-\n1,low\n2,LOW\n3,low"), "y", None)


def test_preparing_reports_all_that_it_changes():
    dataset = prepare(read(TRIAL), "y", Groups({"drug": ["DOSE", "absent"]}), missing="fill")
    assert dataset.X.to_dict("list") == {
        "dose": [1, 3.5, 3, 4],
        "flat": [7] * 4,
        "arm = b": [0, 1, 0, 1],
        "arm = c": [0, 0, 1, 0],
    }
    assert dataset.groups == Groups({"drug": ["dose"], "arm": ["arm = b", "arm = c"]})
    for expected in ["identifiers: id", "1 rows dropped, 1 cells filled", "them: flat", "'absent'", "1 in no group"]:
        assert expected in " ".join(dataset.notes)
    assert len(prepare(read(TRIAL), "y", None, missing="drop").y) == 3


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("y", {}, "missing cells in y, dose, at data rows 2, 4"),
        ("dosee", {}, "did you mean 'dose'"),
        ("flat", {"missing": "drop"}, "same value"),
        ("arm", {"missing": "drop"}, "3 classes"),
    ],
)
def test_unusable_data_name_the_cause(target, options, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(read(TRIAL), target, None, **options)


def workbook(rows, **cells):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(buffer)
    return buffer.getvalue()


def test_a_workbooks_numbers_are_never_parsed_again():
    assert read(workbook([["a", "b"], [1.125, "2,5"], [2.375, 4]])).to_dict("list") == {
        "a": [1.125, 2.375],
        "b": [2.5, 4],
    }


def test_one_comma_among_points_is_not_trusted_in_silence():
    with pytest.warns(UserWarning, match="'2,5' has a decimal comma, so the point in '1.125'"):
        read("a;b\n1.125;2,5\n2.375;4.625")


@pytest.mark.parametrize("place", ["XFD2", "A90000", "AZ700"])
def test_a_stray_cell_is_named_and_left_out(place):
    with pytest.warns(UserWarning, match=place):
        assert read(workbook([["a", "b"], [1, 2], [3, 4]], **{place: "x"})).to_dict("list") == {
            "a": [1, 3],
            "b": [2, 4],
        }


def test_a_gcts_sample_numbers_are_names_and_its_repeated_genes_are_averaged():
    gct = '#1.2\n3\t3\nNAME\tDescription\t7\t8\t9\nA\t"open\t1\t2\t3\nB\tna\t1\t0\t1\nA\tna\t3\t4\t9\n'
    with pytest.warns(UserWarning, match="averaged: A"):
        assert prepare(read(gct), "B", None).X.to_dict("list") == {"A": [2, 3, 6]}


@pytest.mark.parametrize(
    ("name", "is_kept"),
    [
        *((name, False) for name in ["patient_id", "SubjectID", "Sample No.", "id", "MRN"]),
        ("ID1", True),
        ("acid", True),
    ],
)
def test_an_identifier_is_known_by_its_name(name, is_kept):
    assert (name in prepare(read(f"{name},x,y\n11,1,2\n14,2,1\n15,4,4"), "y", None).X) == is_kept


def test_the_user_chooses_the_header_and_what_to_leave_out_or_keep_as_written():
    text = "made,by,us\nregion,note,y\nNA,1,1\nEU,2,2\nAS,<5,3"
    table = read(text, header_line=2, leave_out=["note"], categorical=[0])
    assert table.to_dict("list") == {"region": ["NA", "EU", "AS"], "y": [1, 2, 3]}
    assert "NA in region" in read(text, header_line=2, leave_out=[1]).attrs["notes"][-1]
    assert read("1,2\n3,4", header_line=0).to_dict("list") == {"column 1": [1, 3], "column 2": [2, 4]}
    with pytest.raises(ValueError, match="no column 'nots'"):
        read(text, header_line=2, leave_out=["nots"])


def test_groups_that_match_no_column_stop_the_fit_even_beside_categories():
    with pytest.raises(ValueError, match="No group member matches"):
        prepare(read(TRIAL), "y", Groups({"drug": ["absent"]}), missing="fill")


def test_integer_labels_are_matched_by_name():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=[7157, 324, 4193])
    model = SparseRegressor(SetCover({"a": ["7157"], "b": ["324", "4193"]}), method="ep").fit(
        X, 3 * X[7157] + X[324] / 50
    )
    assert model.summary()["inclusion"].idxmax() == "7157"
    assert model.score(X, 3 * X[7157]) > 0.99
