import re
from pathlib import Path

import streamlit

from pages.shell.streamlit_names import HIDDEN_OPTIONS, SELECTORS

ROOT = Path(__file__).parents[2]
NAME = r"\bst[A-Z]\w+|data-(?!testid)(?:stale|test)[\w-]*"


def test_streamlit_still_has_each_name():
    scripts = "".join(each.read_text("utf-8") for each in Path(streamlit.__file__).parent.glob("static/**/*.js"))
    assert [name for name in re.findall(NAME, " ".join(SELECTORS.values())) if name not in scripts] == []
    assert set(HIDDEN_OPTIONS) <= set(streamlit.config.get_config_options())


def test_no_other_file_names_streamlits_markup():
    files = [each for pattern in ("pages/**/*.py", "assets/**/*.css", "assets/**/*.js") for each in ROOT.glob(pattern)]
    assert [each.name for each in files if re.search(NAME, each.read_text("utf-8"))] == ["streamlit_names.py"]
