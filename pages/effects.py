"""Whom does the treatment help, and by how much?"""

from dashboard.views.effects import lesson, person, roles, tabs
from dashboard.widgets.lesson import how_it_works
from dashboard.widgets.page import method_page, result_tabs

run = method_page(
    "effects",
    roles=roles.choose,
    lesson=lesson.show,
    upload_help="One table with a row for each person: who was treated, the outcome, and what "
    "was known before. Text, dates and gaps are fine.",
    several_files=False,
)
tabs.headline(run)
if run.applied:
    shown = {"New rows": tabs.new_rows, "One person": person.one_person}
else:
    shown = {
        "Who benefits": tabs.who_benefits,
        "Whom to treat": tabs.whom_to_treat,
        "One person": person.one_person,
        "Can I trust this?": tabs.trust,
        "Compare methods": tabs.compare,
        "Inside SCI": tabs.inside,
    }
result_tabs(run, shown | {"How it works": how_it_works})
