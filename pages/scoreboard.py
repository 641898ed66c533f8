"""The papers' tables and claims beside what ``sparsecore reproduce`` measured."""

import os
from dataclasses import replace
from pathlib import Path

from pages.controls import linked
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.reproduce.studies import STUDIES
from sparsecore.views.scoreboard import Settings, one_study, scored_studies, totals

st.title("Do the papers' results hold up?")
settings = Settings(Path(os.environ.get("SPARSECORE_RESULTS") or Settings.folder))
show(totals, settings)
by_title = {STUDIES[name].title: name for name in scored_studies(settings.folder)}
opening = STUDIES[settings.study].title if settings.study in by_title.values() else None
show(one_study, replace(settings, study=by_title[linked.tabs("Study", "study", by_title, opening, linked.pills)]))
