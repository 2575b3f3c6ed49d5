"""What would this user like, with the bias taken out?"""

from functools import partial

from dashboard.views.recommendation import answer, lesson, roles, tabs
from dashboard.widgets.lesson import how_it_works
from dashboard.widgets.page import method_page, result_tabs

run = method_page(
    "recommendation",
    roles=roles.choose,
    lesson=lesson.show,
    upload_help="A log with a row for each user and item. If you have them, add a table of items "
    "(names, and columns such as Action|Comedy) or triples (head, relation, tail), in any order.",
    model_alone=True,
)
choice = answer.show(run)
result_tabs(
    run,
    {
        "Why this item": partial(tabs.why, choice),
        "Be a user": partial(tabs.be_a_user, choice),
        "What debiasing does": partial(tabs.debiasing, choice),
        "Can I trust this?": tabs.trust,
        "Compare methods": tabs.compare,
        "How it works": how_it_works,
    },
    partial(tabs.more_downloads, choice),
)
