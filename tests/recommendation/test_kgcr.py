"""What the estimator does with the logs that people really have."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine import KGCR, InputError
from engine.core.progress import silent
from engine.recommendation import one_user
from engine.recommendation.analysis import FOLLOW_UPS
from engine.recommendation.lesson import lesson
from tests.recommendation.contract import QUICK, USERS, tables
from tests.recommendation.logs import frame, quick, shelves

VARIANTS = ["recommended", "published"]
SMALL = frame({"u": "abc", "v": "ab", "w": "bd", "single": "b", "nearly": "abcd", "all": "abcde"})


def items_of(model, user, **request):
    return model.recommend([user], **request)["item"].tolist()


@pytest.mark.parametrize("variant", VARIANTS)
def test_users_get_the_rest_of_their_own_shelf(variant):
    lists = shelves(variant=variant).recommend(USERS, k=4)
    assert list(lists) == ["user", "item", "rank", "score", "fallback"]
    assert ((lists["item"] - 100) // 10 == lists["user"].map(USERS.index) % 3).mean() > 0.9


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_new_user_is_given_as_items(variant):
    found = shelves(variant=variant).recommend_for([110, "111", 112], k=7)
    assert sorted(found["item"]) == list(range(113, 120)) and not found["fallback"].any()
    with pytest.raises(InputError, match=r"does not know the items.*999"):
        shelves(variant=variant).recommend_for([999])


def test_short_and_nearly_complete_histories_get_what_is_left():
    model = quick(SMALL)
    assert sorted(items_of(model, "single")) == list("acde")
    assert items_of(model, "nearly") == ["e"] and items_of(model, "all") == []
    assert sorted(items_of(model, "v", among=["a", "d"])) == ["d"]


def test_an_unknown_user_gets_the_popular_list_marked_as_such():
    lists = quick(SMALL).recommend(["stranger", "u"], k=3)
    assert lists["item"][:3].tolist() == ["b", "a", "c"]
    assert lists["fallback"].tolist() == [True] * 3 + [False] * 2


def test_repeated_rows_change_nothing():
    log, facts = tables()
    repeated = quick(pd.concat([log, log[:50]]), facts)
    pd.testing.assert_frame_equal(repeated.recommend(), quick(log, facts).recommend())


def test_ids_match_by_their_text_and_come_back_unchanged():
    model = quick(frame({"007": ["01", "1"], "7": ["1", "x"], "None": ["01", "x"]}))
    lists = model.recommend(["007", 7, "None"])
    assert lists[["user", "item"]].to_numpy().tolist() == [["007", "x"], [7, "01"], ["None", "1"]]


def test_a_low_rating_is_seen_but_not_liked_and_the_latest_rating_counts():
    rows = frame({"u": "abcc", "v": "abd"}).assign(
        stars=[5, 4, 1, 5, 5, 2, 4], day=[1, 2, 9, 3, 1, 2, 3]
    )
    model = quick(rows, rating="stars", liked=4, time="day")
    assert model.log_.liked.toarray().tolist() == [[1, 1, 0, 0], [1, 0, 0, 1]]
    assert items_of(model, "u") == ["d"]
    with pytest.raises(InputError, match="Lower the rating that counts as liked, which is 6"):
        quick(rows, rating="stars", liked=6)


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_item_known_only_from_its_facts_reaches_those_who_like_its_kind(variant):
    log, facts = tables()
    new = ["new 0", "new 1", "new 2"]
    more = pd.DataFrame(
        {"head": new, "relation": "shelf", "tail": ["shelf 0", "shelf 1", "shelf 2"]}
    )
    model = KGCR(variant=variant, dimension=8, epochs=20)
    model.fit(log, pd.concat([facts, more]), items=[*range(100, 130), *new])
    best = model.recommend(USERS, k=1, among=new)["item"]
    assert (best == new * 20).mean() > 0.9


def test_facts_about_other_items_are_refused_with_ids_from_both():
    facts = pd.DataFrame({"head": ["tt1", "tt2"], "relation": "genre", "tail": "Drama"})
    with pytest.raises(InputError, match=r"No item of the log.*'a'.*'tt1'"):
        quick(SMALL, facts)


@pytest.mark.parametrize(
    ("rows", "roles", "message"),
    [
        (SMALL, {"user": "who"}, "no column 'who'"),
        (SMALL, {"item": "user_id"}, "used twice"),
        (SMALL[:0], {}, "no row with both"),
        (frame({"u": "a", "v": "b"}), {}, "No user liked two items"),
        (SMALL.assign(r="great"), {"rating": "r"}, "Row 1 .* 'great'"),
        (SMALL.assign(t="soon"), {"time": "t"}, "Row 1 .* 'soon'"),
        (SMALL, {"liked": 3}, "needs a rating column"),
        (SMALL, {"knowledge": pd.DataFrame({"x": [1]})}, "They need 'head'"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(rows, roles, message):
    with pytest.raises(InputError, match=message):
        quick(rows, **roles)


@pytest.mark.parametrize("request_", [{"k": 0}, {"debias": -1}, {"debias": float("nan")}])
def test_a_senseless_request_is_refused(request_):
    with pytest.raises(InputError, match=next(iter(request_))):
        shelves().recommend(USERS, **request_)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("switch", ["backdoor", "gate", "margin_loss", "counterfactual"])
def test_each_of_the_papers_parts_can_be_switched_off(variant, switch):
    common = {"variant": variant, "margin": 0.0, "epochs": 2}
    on, off = shelves(**common), shelves(**common, **{switch: False})
    assert not np.allclose(on.recommend()["score"], off.recommend()["score"], atol=1e-6)
    assert (off.explain("007", [105])["gate"] == 1).all() == (switch == "gate")
    assert off.recommend(debias=0).equals(off.recommend(debias=1)) == (switch == "counterfactual")


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 7)), max_size=30),
    st.sampled_from(VARIANTS),
    st.integers(1, 10),
    st.floats(0, 3),
)
def test_lists_are_full_ordered_finite_and_unseen(pairs, variant, k, debias):
    rows = pd.DataFrame([(0, 0), (0, 1), *pairs], columns=["user_id", "item_id"])
    lists = KGCR(variant=variant, dimension=2, epochs=1).fit(rows).recommend(k=k, debias=debias)
    for user, seen in rows.groupby("user_id")["item_id"]:
        own, unseen = lists[lists["user"] == user], set(rows["item_id"]) - set(seen)
        assert own["item"].is_unique and set(own["item"]) <= unseen
        assert own["rank"].tolist() == list(range(1, min(k, len(unseen)) + 1))
        assert np.isfinite(own["score"]).all() and own["score"].is_monotonic_decreasing


def test_a_saved_model_answers_without_torch(tmp_path):
    shelves().save(tmp_path / "model.safetensors")
    script = (
        "import sys, engine; model = engine.load('model.safetensors'); model.explain('7', [100]);"
        "print(len(model.recommend(['7'], k=3)), {'torch', 'sklearn', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == "3 set()"


def test_paths_and_taste_follow_the_facts():
    facts = pd.DataFrame({"item_id": list("abcde"), "kind": ["x|y", "y", "x|y", "z", "z"]})
    log = quick(SMALL, facts).log_
    user, names = log.about(["v"]), log.catalogue.attributes["value"]
    paths = one_user.paths(user, log.catalogue.find(["c"])[0])
    found = list(zip(log.catalogue.ids[paths["liked"]], names[paths["attribute"]], strict=True))
    assert found[0] == ("a", "kind: x") and set(found[1:]) == {("a", "kind: y"), ("b", "kind: y")}
    taste = one_user.taste(log, user, 5).set_index("value")
    assert taste.loc["kind: y", ["own", "usual"]].tolist() == pytest.approx([1, 13 / 17])


def test_the_comparison_finds_that_personal_lists_beat_popularity():
    files = [engine.DataFile.from_table(f"{n}.csv", table) for n, table in enumerate(tables())]
    outcome = engine.analyse("recommendation", files, **QUICK | {"epochs": 12})
    found = FOLLOW_UPS["compare"](outcome, silent, k=5, slow=True).accuracy.set_index("method")
    personal = ["KGCR, factual", "KGCR published, debiased", "ItemKNN", "EASE", "LightGCN"]
    assert (found.loc[personal, "recall_low"] > found.loc["Popularity", "recall_high"]).all()
    assert found.loc["Popularity", "gap_high"] < 0 and "KGCR, popularity penalty" in found.index


def test_debiasing_removes_a_promotion_to_everyone_but_not_a_targeted_one():
    removed = {}
    for promotion in "strong", "targeted":
        rows = lesson(silent, promotion).set_index("debias")
        excess = rows["promoted"] - rows["fair_promoted"]
        assert excess[0] > 0.3
        removed[promotion] = 1 - excess / excess[0]
        if promotion == "strong":
            assert rows["appeal"][1] > rows["appeal"][0]
    assert 0.15 < removed["strong"][1] < 0.9 and removed["strong"][2] > 0.6
    assert removed["targeted"].abs().max() < 0.15
