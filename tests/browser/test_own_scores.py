import io

import networkx as nx
import pytest

from sparsecore.experiments import planted_scores


def test_the_false_share_moves_the_picture_and_uploads_come_back_by_name(visitor, address):
    page, planted = visitor.page, planted_scores(random_state=1)
    page.goto(f"{address}/discover")
    with visitor.changing("found"):
        page.get_by_role("slider", name="False discovery rate").press("End")
    page.goto(f"{address}/discover?scores=Upload+your+own")
    visitor.upload("ranked.rnk", planted.scores.to_csv(sep="\t", header=False).encode())
    visitor.sees("ranked.rnk: read as 600 rows")
    visitor.settle()
    visitor.upload("edges.csv", "\n".join(["source,target", *map(",".join, planted.groups)]).encode(), 1)
    visitor.sees("of them form")
    visitor.settle()
    graph = nx.read_graphml(io.BytesIO(visitor.download(page.get_by_text("Download network.graphml"))))
    assert planted.on[planted.scores.index.isin(graph)].mean() > 0.7
    assert graph.number_of_edges()


@pytest.mark.slow
def test_a_row_of_the_table_chooses_the_module(visitor, address):
    visitor.page.goto(f"{address}/discover")
    visitor.sees("This is module 1 of")
    visitor.settle()
    visitor.page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 88})
    visitor.sees("This is module 2 of")


@pytest.mark.slow
def test_a_table_of_samples_with_its_sets_first_and_a_covariate_that_cannot_be(visitor, address):
    page, planted = visitor.page, planted_scores("table", random_state=0)
    table = planted.scores.assign(arm=planted.condition).assign(batch=lambda each: each["arm"] + "!")
    sets = ("\t".join([name, "na", *each]) for name, each in zip(planted.groups.names, planted.groups, strict=True))
    page.goto(f"{address}/discover?scores=Upload+your+own+samples")
    visitor.upload("sets.gmt", "\n".join(sets).encode(), 1)
    visitor.settle()
    visitor.upload("table.csv", table[["batch", *table.columns[:-1]]].to_csv(index=False).encode())
    visitor.choose("Condition", "arm")
    visitor.sees("Up means higher in the 12 samples of 'treated'")
    assert "heatmap" in visitor.figure("samples")
    visitor.choose("Allow for", "batch")
    visitor.sees("determine the condition")
