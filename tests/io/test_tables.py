import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sparsecore import Groups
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
    table = read(gct, classes=io.BytesIO(b"2 2 1\n# ill well\n1 0\n"))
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
