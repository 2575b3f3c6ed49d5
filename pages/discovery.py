"""Does X cause Y, or does something cause both?"""

from dashboard.views.discovery import lesson, network, pair, roles, simulator
from dashboard.widgets.lesson import how_it_works
from dashboard.widgets.page import method_page, result_tabs

run = method_page(
    "discovery",
    roles=roles.choose,
    lesson=lesson.show,
    upload_help="One table of categories, with a row for each observation or with a column of "
    "counts. Numbers can be cut into bins. A blank or ? is a gap.",
    several_files=False,
)
about_the_method = {
    "Compare methods": simulator.compare,
    "Simulator": simulator.simulator,
    "How it works": how_it_works,
}
if run.outcome.data.is_pair:
    pair.headline(run)
    tabs = {"New rows": pair.answers} if run.applied else {}
    tabs |= {"Why they merge": pair.why, "Regroup": pair.regroup, "Can I trust this?": pair.trust}
    result_tabs(run, tabs | about_the_method)
else:
    network.headline(run)
    tabs = {
        "All pairs": network.all_pairs,
        "Edges": network.edges,
        "Can I trust this?": network.trust,
    }
    result_tabs(run, tabs | about_the_method, more_downloads=network.downloads)
