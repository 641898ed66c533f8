import numpy as np
import pandas as pd
import pytest


def test_an_uploaded_table_is_reported_fitted_and_downloaded(visitor, address):
    page, rng = visitor.page, np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(80, 4)), columns=["<b>a</b>", "b", "c", "d"])
    table["outcome"] = 2 * table.b + table["<b>a</b>"] + rng.normal(size=80)
    page.goto(f"{address}/your-data?data=Upload+your+own")
    files = [
        ("t.csv", table.to_csv(sep=";", decimal=",")),
        ("g.gmt", "*first*\tna\t<b>a</b>\tb\tgone\nsecond\tna\tc\n"),
    ]
    for index, (name, text) in enumerate(files):
        visitor.upload(name, text.encode(), index)
        visitor.sees("choose the column to predict")
    visitor.choose("Predict", "outcome")
    visitor.sees("1 of 4 group members match no single column")
    page.get_by_role("button", name="Fit", exact=True).click()
    visitor.sees("1 group: *first*")
    visitor.sees("<b>a</b> (")
    with page.expect_download() as download:
        page.get_by_text("Download groups.csv").click()
    assert pd.read_csv(download.value.path()).group.tolist() == ["*first*", "second", "d"]


@pytest.mark.slow
def test_another_prior_redraws_the_example(visitor, address):
    visitor.page.goto(f"{address}/your-data")
    with visitor.changing("rankings"):
        visitor.choose("Prior", "Spike and slab")
    visitor.page.wait_for_url(lambda link: "fitted_prior=Spike" in link)
