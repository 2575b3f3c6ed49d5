"""Which class is this graph, and did structure or features decide?"""

from functools import partial

from dashboard.views.classification import answer, lesson, one_graph, tabs
from dashboard.widgets import graph_roles
from dashboard.widgets.page import method_page, result_tabs

run = method_page(
    "classification",
    roles=partial(graph_roles.choose, task="graph"),
    lesson=lesson.show,
    upload_help="A table with the columns `smiles` and `class`; tables of edges, nodes and graphs; "
    "a TU zip; or GraphML. Graphs with a blank class are predicted.",
)
answer.show(run)
result_tabs(
    run,
    {
        "One graph": one_graph.show,
        "Attention": tabs.attention,
        "Can I trust this?": tabs.trust,
        "Compare methods": tabs.compare,
        "How it works": tabs.method,
    },
)
