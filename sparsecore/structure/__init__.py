"""Learn the weight of each group from many tasks (Shervashidze and Bach, 2015, and their talk of 2016).

Task k observes y = Xw + noise, where w = Σ_A v_A has one part for each group A. Each part is Gaussian given a scale,

    v_A | s ~ N(0, (s / f_A) I),

and s is drawn afresh for every task and group, which gives v_A heavy tails. The weights f_A are shared by all tasks,
and are what is learned. The code works with ``group_vars`` = 1 / f, so that an irrelevant group has 0.

``tasks`` is the Gaussian algebra given the scales, and ``tails`` is the density of the scales. ``variational`` and
``sampling`` are the two ways to learn the weights, and ``active_set`` searches for the groups themselves.
"""
