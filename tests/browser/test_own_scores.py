import io

import networkx as nx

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
    visitor.sees("connected modules")
    visitor.settle()
    graph = nx.read_graphml(io.BytesIO(visitor.download(page.get_by_text("Download network.graphml"))))
    assert planted.on[planted.scores.index.isin(graph)].mean() > 0.7
    assert graph.number_of_edges()
