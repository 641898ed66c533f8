"""What each page shows, with no Streamlit. Each page's module has a frozen ``Settings`` and a ``view`` of them.

>>> from sparsecore.views import home
>>> shown = home.view(home.Settings(seed=3))
>>> list(shown.charts), shown.numbers["error.SCP"] < shown.numbers["error.SS"]
(['home'], True)
"""
