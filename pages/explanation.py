"""Which edges made the GNN say that?"""

from dashboard.views.explanation import case, lesson, tabs
from dashboard.widgets import graph_roles
from dashboard.widgets.page import method_page, result_tabs

run = method_page(
    "explanation",
    roles=graph_roles.choose,
    lesson=lesson.show,
    upload_help="Tables of edges, nodes and graphs; a table of SMILES; a TU zip; or GraphML. A GNN "
    "is trained on the classes, and explained. To explain a KerGIN, choose *Saved model*.",
)
case.show(run)
result_tabs(
    run,
    {
        "Can I trust this?": tabs.trust,
        "What the model looks for": tabs.shapes,
        case.LEARNING_TAB: tabs.learn,
        "Compare methods": tabs.compare,
    },
)
