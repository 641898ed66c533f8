import io

import pytest

from sparsecore.experiments.structures import Structure
from sparsecore.io import read_groups
from sparsecore.io.reading import reading_by

pytestmark = pytest.mark.quick


def read(text, encoding="utf-8", **options):
    return read_groups(io.BytesIO(text.encode(encoding)), **options)


@pytest.mark.parametrize(
    "text",
    [
        "wnt\tna\té\tb\nnotch\t\tb\tc\t\t\n",
        'wnt\t"an open quote\té\tb\nnotch\tshut"\tb\tc\n',
        "wnt\t\té,1.0\tb,0.5\t\nnotch\t\tb,1.0\tc,1.0\t\n",
        "wnt\tna\té\tb\nnotch\tna\tb\tc\nwnt\tna\tb\té\n",
        "wnt\tnotch\nna\tna\né\tb\nb\tc\n",
        "group,member\nwnt,é\nwnt,b\nnotch,b\nnotch,c",
        "My sets\n\nGene;Pathway;Note\né;wnt;\nb;wnt;x\n;;\nb;notch;\nc;notch;",
        "wnt\té\nwnt\tb\nnotch\tb\nnotch\tc",
        '{"wnt": ["é", "b"], "notch": {"geneSymbols": ["b", "c"]}}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_format(text, encoding):
    groups = read(text, encoding)
    assert (groups.names, groups.members) == (("wnt", "notch"), (("é", "b"), ("b", "c")))


def test_a_graph_gives_a_group_per_edge():
    assert read("source,target\na,b\nb,c").members == read("a b\nb c", kind="graph").members == (("a", "b"), ("b", "c"))


@pytest.mark.parametrize(("name", "count"), [("p53_pathways", 308), ("h.all.v7.0.symbols", 50), ("birthwt_groups", 8)])
def test_real_files(data, name, count):
    assert len(read_groups(data / "tables" / f"{name}.gmt")) == count


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nc,d", "not clear"),
        ("a\tb\t0.5\nc\td\t0.7", "not clear"),
        ("a\tb\t0.5\tup\nc\td\t0.7\tdown", "not clear"),
        ("a\t0.5\nb\t1.5", "looks like scores"),
        ("[0, 0, 1]", "flat list"),
        ('{"a": ["x"], "a": ["y"]}', "named 'a'"),
        ('{"a": ["x"', "malformed"),
        ("group,member\nwnt,", "Line 2"),
        ("group,member\nwnt,a\nWNT,b", "'WNT' after 'wnt'"),
        ("group,member\n", "no members"),
        ("just words", "not clear"),
    ],
)
def test_bad_files_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_the_user_chooses_the_columns():
    groups = read("who,why,where\na,x,left\nb,y,left\nb,z,right", columns=("where", "who"))
    assert (groups.names, groups.members) == (("left", "right"), (("a", "b"), ("b",)))


def test_a_structure_keeps_the_files_names():
    structure = Structure.of(read("group,member\nA,7157\nA,3\nsmoke,smoke"))
    assert (structure.labels, structure.groups.names) == (("7157", "3", "smoke"), ("A", "smoke"))
    numbers = Structure.of(read("group,member\nA,7157\nA,3\nB,3\nB,12"))
    assert Structure.typed(numbers.text).labels == ("7157", "3", "12")
    assert numbers.edited("B", ()).labels == ("7157", "3")


def test_two_columns_that_both_name_variables_are_a_network():
    star = b"hub,a\nhub,b"
    assert reading_by(read_groups, io.BytesIO(star), variables={"hub", "a", "b"}).content.members == (
        ("hub", "a"),
        ("hub", "b"),
    )
    table = reading_by(read_groups, io.BytesIO(star), variables={"a", "b"})
    assert table.content.members == (("a", "b"),)
    assert "first column is taken as the group" in table.notes[0]
