"""The network search: its score, its arrows, and what the user already knows."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine import CausalNetwork, DataFile, InputError, analyse, example_files, read_table
from engine.discovery.equivalence import compelled
from engine.discovery.knowledge import Knowledge
from engine.discovery.order_search import family_score
from engine.discovery.search import Search
from engine.discovery.settings import NetworkSettings
from tests.discovery import slow

GARDEN = read_table(*example_files("discovery", "garden"))
OPEN = {("season", "rain"), ("season", "watering")}
SETTLED = {
    ("rain", "moisture"),
    ("watering", "moisture"),
    ("moisture", "slugs"),
    ("slugs", "leaves"),
    ("moisture", "harvest"),
    ("soil", "harvest"),
}


def fit(table=GARDEN, **settings):
    return CausalNetwork(**{"resamples": 0} | settings).fit(table)


def ends(network, directed):
    edges = network.edges_[network.edges_["directed"] == directed]
    return set(zip(edges["source"], edges["target"], strict=True))


def search_of(table):
    codes = np.array([pd.factorize(table[name])[0] for name in table])
    chosen, weights = NetworkSettings(), np.ones(len(table), np.int64)
    return Search(codes, weights, codes.max(axis=1) + 1, Knowledge.of(chosen, list(table)), chosen)


def test_a_familys_score_is_that_of_the_best_grouping_of_its_parents_values():
    table = GARDEN[["moisture", "rain", "watering"]]
    counts = pd.crosstab([table["rain"], table["watering"]], table["moisture"]).to_numpy()
    groupings = slow.partitions(6)
    ways = np.bincount([states.max() + 1 for states in groupings])
    expected = max(
        slow.log_likelihood(slow.blocks(counts, states))
        - (states.max() + 1) * (3 - 1) / 2 * math.log(5000)
        - math.log(ways[states.max() + 1])
        - 2 * math.log(3)
        for states in groupings
    )
    found = family_score(search_of(table).problem, 0, np.array([1, 2]), True)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("rows", [200, 5000])
def test_the_search_reaches_the_best_of_all_networks(rows):
    search = search_of(GARDEN[["season", "rain", "watering", "moisture", "slugs"]][:rows])

    def best_family(child, earlier):
        subsets = (s for size in range(5) for s in itertools.combinations(earlier, size))
        return max(family_score(search.problem, child, np.array(s, int), True) for s in subsets)

    best = max(
        sum(best_family(child, order[:at]) for at, child in enumerate(order))
        for order in itertools.permutations(range(5))
    )
    order = search.best_order(8, np.random.default_rng(0), lambda *_: None)
    assert search.graph(order)[0] == pytest.approx(best)


@settings(max_examples=80)
@given(*[arrays(bool, (5, 5), elements=st.booleans(), fill=st.nothing())] * 3)
def test_an_arrow_is_drawn_only_where_every_equivalent_network_has_it(links, one, other):
    graph, known = np.triu(links, 1), one & other
    assert (compelled(graph, known) == slow.shared_arrows(graph, known)).all()


def test_the_garden_is_recovered_with_only_the_arrows_that_the_data_can_settle():
    network = fit(resamples=10)
    assert (ends(network, True), ends(network, False)) == (SETTLED, OPEN)
    assert network.edges_["strength"].min() >= 0.9


def test_a_doubtful_edge_has_a_low_strength():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "n": [277, 223, 223, 277]})
    (strength,) = CausalNetwork(resamples=100).fit(table, count="n").edges_["strength"]
    assert 0.3 < strength < 0.85


@settings(max_examples=5)
@given(st.permutations(list(GARDEN)), st.integers(0, 100))
def test_the_order_of_rows_and_columns_changes_nothing(columns, seed):
    first, second = fit(GARDEN[:400]), fit(GARDEN[:400][columns].sample(frac=1, random_state=seed))
    assert ends(first, True) == ends(second, True)
    assert set(map(frozenset, ends(first, False))) == set(map(frozenset, ends(second, False)))


def test_gaps_in_every_column_draw_no_false_edges():
    network = fit(GARDEN.mask(np.random.default_rng(0).random(GARDEN.shape) < 0.1, "?"))
    assert (ends(network, True), ends(network, False)) == (SETTLED, OPEN)


def test_a_measurement_is_binned_with_a_note():
    weight = (GARDEN["harvest"] == "good") * 2 + np.random.default_rng(0).normal(size=5000)
    network = fit(GARDEN.assign(weight=weight))
    assert ("harvest", "weight") in ends(network, True) and "5 bins" in network.warnings_[0]


def test_tiers_settle_what_the_data_leaves_open():
    assert ends(fit(tiers=[["season"], ["rain", "watering"]]), True) == SETTLED | OPEN


def test_required_and_forbidden_edges_overrule_the_data():
    both_ways = [("slugs", "leaves"), ("leaves", "slugs")]
    network = fit(required=[("fence", "soil")], forbidden=both_ways)
    assert ("fence", "soil") in ends(network, True)
    assert not set(both_ways) & (ends(network, True) | ends(network, False))


@given(st.permutations(list(GARDEN)), st.integers(1, 3))
def test_any_consistent_knowledge_is_obeyed(names, most):
    tiers, required, forbidden = [names[:3], names[3:6]], [names[6:8]], [names[1:3], names[:-3:-1]]
    network = fit(
        GARDEN[:600], tiers=tiers, required=required, forbidden=forbidden, max_parents=most
    )
    loose = ends(network, False)
    possible = ends(network, True) | loose | {edge[::-1] for edge in loose}
    assert tuple(required[0]) in ends(network, True)
    assert not possible & {*map(tuple, forbidden), *itertools.product(tiers[1], tiers[0])}
    assert slow.is_acyclic(network.graph_) and network.graph_.sum(axis=0).max() <= most


@pytest.mark.parametrize(
    ("knowledge", "complaint"),
    [
        ({"required": [("soil", "rain")], "forbidden": [("soil", "rain")]}, "'soil' → 'rain' is b"),
        ({"required": [("soil", "rain"), ("rain", "soil")]}, "loop: 'rain' → 'soil' → 'rain'"),
        ({"required": [("soil", "soil")]}, "loop: 'soil' → 'soil'"),
        (
            {"required": [("soil", "rain"), ("rain", "fence")], "tiers": [["fence"], ["soil"]]},
            "'soil' → 'rain' → 'fence' is required, but 'soil' is in tier 2",
        ),
        ({"tiers": [["soil"], ["soil", "rain"]]}, "'soil' is in two tiers"),
        ({"forbidden": [("soil", "sun")]}, "names 'sun'"),
        ({"required": [("plot", "soil")]}, "'plot' is constant or like an ID"),
        ({"required": ["soil", "rain"]}, r"\(cause, effect\) pairs"),
    ],
)
def test_contradictory_knowledge_is_refused_by_name(knowledge, complaint):
    with pytest.raises(InputError, match=complaint):
        fit(GARDEN.assign(plot=1), **knowledge)


def test_a_saved_network_finds_the_edge_that_new_data_lacks():
    changed = GARDEN.assign(leaves=GARDEN["leaves"].to_numpy()[::-1])
    edges = analyse("discovery", [DataFile.from_table("t.csv", changed)], model=fit()).result.edges
    assert edges.loc[edges["p_value"] > 0.01, "target"].tolist() == ["leaves"]


def test_the_sachs_network_is_recovered(data_folder):
    folder = data_folder / "discovery"
    network, arcs = fit(read_table(folder / "sachs_5000.csv.gz")), folder / "sachs_edges.csv"
    found = ends(network, True) | ends(network, False)
    assert set(map(frozenset, found)) == set(map(frozenset, read_table(arcs).to_numpy()))
