"""The tree, the ranking and both drawings of a profile."""

from itertools import pairwise

import pytest

from stand.cli.profile_view import draw_flame_graph
from stand.profile.export import render_collapsed_stacks, render_flame_graph
from stand.profile.model import Frame, Profile

ROUTE, QUERY = Frame("route", "shop/api.py"), Frame("query", "shop/storage.py")
SERVER, OUTER, MIDDLE, INNER = (Frame(name, "library.py") for name in ("serve", "a", "b", "c"))


def make_profile(stacks):
    return Profile(pid=1, seconds=10, cpu_seconds=1, stacks=stacks)


def list_first_path(node):
    children = node.list_children(0)
    return [children[0].frame, *list_first_path(children[0])] if children else []


def test_library_frames_are_shortened_and_their_time_is_charged_to_the_shop_s_caller():
    stack = (SERVER, ROUTE, OUTER, QUERY, OUTER, MIDDLE, INNER)
    profile = make_profile({stack: 3, (SERVER, ROUTE): 1})
    assert list_first_path(profile.build_tree()) == [ROUTE, QUERY, OUTER, INNER]
    assert list_first_path(profile.build_tree(all_frames=True)) == list(stack)
    assert profile.list_hot_spots(5) == [(INNER, QUERY, 3), (ROUTE, None, 1)]
    assert "busy 40% of the time" in profile.describe_load()


def test_bars_are_proportional_and_never_outside_their_caller(random):
    profile = make_profile({(ROUTE, INNER): 2, (ROUTE,): 1, (QUERY,): 1})
    rows = [row.plain for row in draw_flame_graph(profile.build_tree(), 32)]
    assert rows[1:] == ["|route".ljust(24, "_") + "|query__", "|c".ljust(16, "_")]

    frames = [ROUTE, QUERY, OUTER, INNER]
    stacks = {
        tuple(random.choices(frames, k=random.randint(1, 5))): random.random() for _ in range(40)
    }
    rows = [row.plain for row in draw_flame_graph(make_profile(stacks).build_tree(), 200)]
    assert len(rows[0]) == 200
    for above, below in pairwise(rows[1:]):  # the first row is full, and has spaces
        assert all(above[index] != " " for index, character in enumerate(below) if character != " ")


def test_exports_escape_names_and_keep_the_time():
    profile = make_profile({(ROUTE, Frame("<genexpr>", "shop/x.py")): 0.25})
    page = render_flame_graph(profile, all_frames=False, is_page=True)
    assert "&lt;genexpr&gt;" in page
    assert "<genexpr>" not in page
    assert render_collapsed_stacks(profile) == "route (shop/api.py);<genexpr> (shop/x.py) 250000\n"


@pytest.mark.parametrize("is_page", [True, False])
def test_an_empty_profile_says_that_the_shop_was_idle(is_page):
    assert "almost idle" in render_flame_graph(make_profile({}), all_frames=False, is_page=is_page)
