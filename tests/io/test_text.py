import pytest

from sparsecore.io.source import to_text

pytestmark = pytest.mark.quick

ACCENTED = bytes(range(128, 256)).decode("cp1252", "ignore")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_one_unusual_letter_survives_in_a_file_of_any_length(encoding):
    for letter in ACCENTED:
        for text in letter, f"a{letter}", f"{letter},b\n1,2", "a,b\n" * 1000 + letter:
            assert to_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_last_letter_of_a_large_file_decides_its_encoding(encoding):
    assert to_text(("a,b\n" * 3_000_000 + "é").encode(encoding))[-3:] == "b\né"


def test_a_byte_order_mark_outranks_a_declaration():
    text = '<?xml version="1.0" encoding="windows-1252"?><é/>'
    assert to_text(("\ufeff" + text).encode("utf-16-be")) == to_text(text.encode()) == text


@pytest.mark.parametrize("content", ["a,b".encode("utf-16-le"), "あ、い".encode("shift-jis")])
def test_other_encodings_are_refused(content):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        to_text(content)
