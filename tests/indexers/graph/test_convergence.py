"""After any run of changes, the graph equals one built afresh."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from indexers.base.background import in_background
from indexers.graph.stats import graph_stats
from indexers.index import index as index_module
from tests.support.graphs import apply_step, claude_view, contents, fresh_graph, new_index, steps


@settings(max_examples=250)
@given(st.lists(steps, max_size=14), st.sampled_from([[], ["x"]]))
def test_updates_in_place_equal_a_fresh_build(script, restricted):
    index = new_index()
    graph = claude_view(index, restricted).graph()
    for step in script:
        graph_stats(graph, 10)
        apply_step(index, step)
    fresh = fresh_graph(index, restricted)
    assert contents(graph) == contents(fresh)
    assert graph_stats(graph, 10) == graph_stats(fresh, 10)


@given(st.lists(steps, max_size=6), st.lists(steps, max_size=6))
def test_changes_made_while_the_graph_is_first_built_are_in_it(before, meanwhile):
    index = new_index()
    for step in before:
        apply_step(index, step)

    def build_during_changes(build, *arguments):
        for step in meanwhile:
            apply_step(index, step)
        return in_background(build, *arguments)

    with patch.object(index_module, "in_background", build_during_changes):
        assert contents(index.graph) == contents(fresh_graph(index))
