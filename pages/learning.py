"""The slides' studies, live: group weights learned from many tasks."""

import streamlit as st

from pages.components import controls, learning_views
from sparsecore.experiments.many_tasks import Learner

METHODS = {"Variational (the slides')": "variational", "Sampling": "sampling"}
TAILS = {"Student's t": "student", "Generalised Gaussian": "generalised-gaussian"}
BETAS = [0, 0.0001, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3]

st.title("Which groups are in the data?")
view = controls.view(learning_views.VIEWS, "example")
with st.sidebar:
    own_controls = st.container()
    method = st.radio("Method", list(METHODS), key="learner", **controls.LINKED)
    beta = controls.ladder("Regulariser, β", "beta", BETAS, 0, "Pushes weak groups to be dropped.")
    by_size = st.toggle("Scale β by the group's size", key="by_size", **controls.LINKED)
    tails = st.selectbox("Tails", list(TAILS), key="tails", **controls.LINKED)
    seed = controls.seed()
with st.container():
    learning_views.VIEWS[view](Learner(METHODS[method], TAILS[tails], beta, by_size), seed, own_controls)

with st.expander("The model, and its formulas"):
    st.markdown(
        "Each task's coefficients are a sum of one part per group. A part is usually small and now and then large, "
        "and all its variables are large together. The weight f says how small: a larger f is a less relevant group."
    )
    st.latex(
        r"y^k \sim N(X^k w^k, \sigma^2 I), \quad w^k = \sum_A v_A^k, \quad "
        r"p(v_A^k) = q\big(\lVert v_A^k \rVert \sqrt{f(A)}\big) f(A)^{|A|/2}, \quad p(f) \propto \prod_A f(A)^{K\beta}"
    )
    st.markdown(
        "**LASSO-like** has singletons with one weight, and **Weighted** a weight for each. **Structured** is given "
        "the groups as well, and **Active set** searches for them. From Shervashidze and Bach (2015)."
    )
