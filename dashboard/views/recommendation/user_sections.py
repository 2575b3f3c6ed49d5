"""What the page and the report say about one user."""

from dataclasses import dataclass, replace

import pandas as pd

from dashboard.figures.recommendation import lists, reasons
from dashboard.figures.section import Section
from dashboard.text import code, codes, counted
from engine.core.outcome import Outcome
from engine.recommendation import one_user
from engine.recommendation.log import Log
from engine.recommendation.tradeoff import at_strength

MOST_HISTORY = 500


@dataclass(frozen=True)
class Choice:
    """Whose list is shown, and how. `user` is an ID as text, or the items that a newcomer likes."""

    user: str | tuple[int, ...]
    k: int = 10
    debias: float = 1.0

    def log(self, outcome: Outcome) -> Log:
        if isinstance(self.user, str):
            return outcome.data.about([self.user])
        return outcome.data.newcomer(self.user)

    def moved(self, outcome: Outcome) -> pd.DataFrame:
        return one_user.movements(outcome.model, self.log(outcome), self.k, self.debias)


def first_choice(outcome: Outcome) -> Choice:
    """The first user with a history of at least the usual length."""
    lengths = pd.Series(outcome.data.liked.indptr).diff().iloc[1:].to_numpy()
    return Choice(outcome.data.user_texts[int((lengths >= lengths.mean()).argmax())])


def both_lists(outcome: Outcome, choice: Choice) -> tuple[Section, Section]:
    """The sentence, and the picture."""
    user, moved, k = choice.log(outcome), choice.moved(outcome), choice.k
    who = "you"
    if isinstance(choice.user, str):
        who = f"{code(outcome.data.columns.user)} {code(choice.user)}"
    if moved.empty:
        sentence = f"There is nothing left to recommend: {who} has seen every item."
        return Section("", sentence, tone="answer"), Section("")
    if not user.liked.nnz:
        sentence = f"No likes of {who} are known, so this is **the popular list**, not their own."
        table = moved[["factual", "name", "likes"]].set_axis(["Rank", "Item", "Likes"], axis=1)
        return Section("", sentence, tone="warning"), Section("", content=table)

    new, shown = moved[moved["factual"] > k], min(k, len(moved))
    if not outcome.model.settings.counterfactual or not choice.debias:
        sentence = f"The best item for {who} is {code(moved['name'].iloc[0])}. Debiasing is off."
    elif new.empty:
        sentence = f"For {who}, debiasing keeps **the same top {shown}**."
    else:
        sentence = (
            f"For {who}, debiasing swaps **{len(new)} of the top {shown}**, and brings in "
            f"{code(new['name'].iloc[0])}."
        )
    if isinstance(choice.user, str) and outcome.model.settings.counterfactual and choice.debias:
        sentence += overall_change(outcome.model.tradeoff_, choice.debias)
    caption = "Bold items are on one list only. A line joins an item's two places."
    if choice.debias and isinstance(choice.user, str):
        caption += " The log holds the bias, so a list can predict it worse and please more."
    picture = lists.side_by_side(moved, k, choice.debias)
    return Section("", sentence, tone="answer"), Section("", "", picture, caption)


def overall_change(tradeoff: pd.DataFrame, debias: float) -> str:
    if tradeoff.empty or not (before := at_strength(tradeoff, 0))["ndcg"]:
        return ""
    change = at_strength(tradeoff, debias) / before - 1
    reach, accuracy = change["coverage"], change["ndcg"]
    return (
        f" Across users, it lists **{abs(reach):.0%} {'fewer' if reach < 0 else 'more'}** "
        f"different items, and predicts the log **{abs(accuracy):.1%} "
        f"{'worse' if accuracy < 0 else 'better'}**."
    )


def history(outcome: Outcome, user: str) -> pd.DataFrame:
    """The user's likes, under a heading that counts them."""
    log, [row] = outcome.data, outcome.data.rows_of([user])
    items = log.history(row).tolist() if row >= 0 else []
    order = "most popular" if log.times is None else "latest"
    heading = f"{counted(len(items), 'like')}, {order} first"
    return pd.DataFrame({heading: log.catalogue.labels[items[:MOST_HISTORY]]}, dtype="str")


def candidates(outcome: Outcome, choice: Choice) -> dict[int, str]:
    """The items on either list, named with their ranks. None if the list is the popular one."""
    if not choice.log(outcome).liked.nnz:
        return {}
    return {
        row.Index: f"{row.name} (debiased rank {row.debiased:,}, factual {row.factual:,})"
        for row in choice.moved(outcome).itertuples()
    }


def why(outcome: Outcome, choice: Choice, item: int) -> list[Section]:
    """The score's parts, the paths, the causal diagram and the user's taste."""
    user = choice.log(outcome)
    parts = outcome.model.breakdown(user, [item]).iloc[0]
    debias = choice.debias * outcome.model.settings.counterfactual
    together = one_user.liked_together(outcome.model.log_, user, item, reasons.MOST_LIKED)
    sentence = "Nobody who liked this item shares a like with this user."
    if len(together):
        closest = user.catalogue.labels[together.index[:2]]
        sentence = f"It is liked by people who liked {codes(closest)}."
    score = Section(
        "The score, in parts",
        sentence,
        reasons.score_parts(parts, debias),
        "*Collaborative* comes from who else liked what. *Preference* is this user's taste beyond "
        "the average user's. The *short cut* is what the average user would give the item through "
        "these attributes, and is what debiasing subtracts.",
    )
    reference = parts["short_cut"] - parts["direct_effect"]
    diagram = Section(
        "Cause and effect",
        f"Against the average user's, this history changes the attribute score by "
        f"**{parts['total_effect']:+.2f}**: {parts['indirect_effect']:+.2f} through preference, "
        f"and {parts['direct_effect']:+.2f} directly.",
        reasons.causal_diagram(parts),
        "Debiasing keeps only the indirect effect. The short cut that it removes is the direct "
        f"effect plus the average user's own score ({reference:+.2f}). These are effects inside "
        "the model, not results of an experiment.",
    )
    return [score, _paths(user, item, together), diagram, _taste(outcome.model.log_, user)]


def _paths(user: Log, item: int, together: pd.Series) -> Section:
    paths = one_user.paths(user, item)
    section = Section("Paths from the history")
    if paths.empty:
        section = replace(section, sentence="It shares no attribute with anything this user liked.")
        if together.empty:
            return section
        return replace(
            section,
            content=reasons.together_graph(user.catalogue, item, together),
            caption="So its only paths lead through other people. Each arrow counts those who "
            "liked both.",
        )
    return replace(
        section,
        sentence=f"It shares {counted(paths['attribute'].nunique(), 'attribute')} with "
        f"{counted(paths['liked'].nunique(), 'liked item')}.",
        content=reasons.path_graph(user.catalogue, item, paths),
        caption="The rarest attributes are on top: they say the most.",
    )


def _taste(everyone: Log, user: Log) -> Section:
    shares = one_user.taste(everyone, user, 8)
    if shares.empty:
        return Section("This user's taste", "None of the liked items has a shared attribute.")
    own, usual = shares[["own", "usual"]].iloc[0]
    return Section(
        "This user's taste",
        f"{code(reasons.attribute_names(shares)[0])} is in **{own:.0%}** of their likes, "
        f"against {usual:.1%} of everyone's.",
        reasons.taste_bars(shares),
        "The attributes that most set this user apart.",
    )
