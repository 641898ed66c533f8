"""The papers' tables and claims beside what ``sparsecore reproduce`` measured."""

import os
from dataclasses import replace
from pathlib import Path

from pages.controls import linked
from pages.shell import layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.experiments.tuning import METHODS
from sparsecore.reproduce.studies import STUDIES
from sparsecore.views.scoreboard import Settings, one_study, scored_studies, totals
from sparsecore.views.wording import in_sentence

SHORT_NAMES = ", ".join(
    f"{each.short} is {in_sentence(each.title)}" for each in METHODS.values() if each.short != each.title
)

layout.ask("Do the published results hold up?")
settings = Settings(Path(os.environ.get("SPARSECORE_RESULTS") or Settings.folder))
by_title = {
    STUDIES[name].title.replace("Slides:", "Learning groups:"): name for name in scored_studies(settings.folder)
}
in_link = {title: STUDIES[name].title for title, name in by_title.items()}
with layout.controls():
    study = linked.choice("Study", "study", by_title, settings.study, control=linked.radio, in_link=in_link)
    st.caption(f"The methods go by the papers' short names: {SHORT_NAMES}.")
layout.lead_with("scores0")
show(totals, settings)
show(one_study, replace(settings, study=study))
