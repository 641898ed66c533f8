"""The way into each lesson."""

import streamlit as st

from pages.shell import layout, links
from pages.shell.lesson import Bookmark, lessons
from sparsecore.reports.wording import count
from sparsecore.views.wording import plain, with_plain_dollars

layout.ask("What would you like to understand?")
st.markdown("Each step sets up a real page and asks you to predict what it will show. Then you see it computed.")
found, troubles = lessons()
for trouble in troubles:
    st.error(plain(trouble))
presenting, listed = bool(st.session_state.get("present")), list(enumerate(found.items(), 1))
for first in range(0, len(listed), 3):
    for column, (number, (key, lesson)) in zip(st.columns(3, border=True), listed[first : first + 3], strict=False):
        start = Bookmark(key, lesson, 1).link(1, presenting)
        column.html(links.button(f"{number}. {lesson.title}", start, "lesson-link"))
        column.caption(f"{with_plain_dollars(lesson.summary)} {count(len(lesson.steps), 'step')}.")
