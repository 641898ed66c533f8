"""The way into each lesson."""

import streamlit as st

from pages.components import links
from pages.components.lesson import Place, lessons
from pages.components.text import count, plain

st.title("What would you like to understand?")
st.markdown("Each step sets up a real page and asks you to predict what it will show. Then you see it computed.")
found, trouble = lessons()
if trouble:
    st.error(plain(trouble))
presenting, listed = bool(st.session_state.get("present")), list(enumerate(found.items(), 1))
for first in range(0, len(listed), 3):
    for column, (number, (key, lesson)) in zip(st.columns(3, border=True), listed[first : first + 3], strict=False):
        column.html(links.button(f"{number}. {lesson.title}", Place(key, lesson, 1).link(1, presenting), primary=True))
        column.caption(f"{lesson.summary} {count(len(lesson.steps), 'step')}.")
