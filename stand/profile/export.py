"""A profile as HTML, which needs no script, and as collapsed stacks for other viewers."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from stand.i18n import TEMPLATE_GLOBALS
from stand.profile.model import Profile

HOT_SPOT_COUNT = 8
MIN_FRAME_SHARE = 0.001  # a narrower frame is under two pixels wide


def render_flame_graph(profile: Profile, *, all_frames: bool, is_page: bool) -> str:
    """Return a whole page, or with `is_page=False` a fragment for the console."""
    template = _get_environment().get_template("page.html" if is_page else "flame_graph.html")
    return template.render(
        profile=profile,
        root=profile.build_tree(all_frames=all_frames),
        hot_spots=profile.list_hot_spots(HOT_SPOT_COUNT),
        min_seconds=profile.busy_seconds * MIN_FRAME_SHARE,
    )


def render_collapsed_stacks(profile: Profile) -> str:
    """Return one line for each stack, with its microseconds: the input of flamegraph.pl."""
    return "".join(
        f"{';'.join(map(str, stack))} {round(seconds * 1e6)}\n"
        for stack, seconds in sorted(profile.stacks.items())
    )


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("stand.profile"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(TEMPLATE_GLOBALS)
    return environment
