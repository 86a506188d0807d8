"""A profile: call stacks with their time, merged into a tree and ranked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, Self

from stand.client import REQUEST_TIMEOUT_SECONDS, StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.profile import MAX_SECONDS

APPLICATION_DIRECTORIES = ("shop/", "servicekit/")
# Below this share of the time, the event loop does only its periodic tasks.
IDLE_SHARE = 0.03


class Frame(NamedTuple):
    function: str
    file: str

    @property
    def is_application(self) -> bool:
        return self.file.startswith(APPLICATION_DIRECTORIES)

    def __str__(self) -> str:
        return f"{self.function} ({self.file})" if self.file else self.function


Stack = tuple[Frame, ...]  # outermost first


class HotSpot(NamedTuple):
    frame: Frame
    caller: Frame | None  # the nearest frame of the shop, if `frame` is a library's
    seconds: float


@dataclass
class Node:
    frame: Frame
    seconds: float = 0  # including its children
    children: dict[Frame, "Node"] = field(default_factory=dict)

    def list_children(self, min_seconds: float) -> list["Node"]:
        """Return those with at least `min_seconds`, widest first."""
        children = [child for child in self.children.values() if child.seconds >= min_seconds]
        return sorted(children, key=lambda child: -child.seconds)


@dataclass(frozen=True)
class Profile:
    pid: int
    seconds: float
    cpu_seconds: float  # of all threads
    stacks: dict[Stack, float]  # the seconds in which each was running on the event loop

    @classmethod
    async def record(cls, client: StandClient, seconds: float) -> Self:
        if not 0 < seconds <= MAX_SECONDS:
            message = _(
                "seconds must be above 0 and at most {maximum}, got {seconds:g}",
                maximum=MAX_SECONDS,
                seconds=seconds,
            )
            raise StandError(message)
        # A blocked event loop delays both the start and the response.
        timeout = seconds + 4 * REQUEST_TIMEOUT_SECONDS
        path = f"/admin/profile?seconds={seconds}"
        document = await client.request_json("shop", "GET", path, timeout=timeout)
        stacks = {
            tuple(map(Frame._make, stack["frames"])): stack["seconds"]
            for stack in document["stacks"]
        }
        return cls(document["pid"], document["seconds"], document["cpu_seconds"], stacks)

    @property
    def busy_seconds(self) -> float:
        return sum(self.stacks.values())

    def describe_load(self) -> str:
        summary = _(
            "Process {pid}, {seconds:.1f} s: the event loop was busy {busy:.0%} of the time, "
            "and the process used {cpu:.0%} of a CPU core.",
            pid=self.pid,
            seconds=self.seconds,
            busy=min(1, self.busy_seconds / self.seconds),
            cpu=self.cpu_seconds / self.seconds,
        )
        if self.busy_seconds < IDLE_SHARE * self.seconds:
            summary += " " + _(
                "The shop was almost idle or was waiting; check that it has traffic."
            )
        return summary

    def build_tree(self, *, all_frames: bool = False) -> Node:
        """Without `all_frames`, a run of library frames is shortened."""
        root = Node(Frame(_("busy event loop"), ""), self.busy_seconds)
        for stack, seconds in self.stacks.items():
            node = root
            for frame in stack if all_frames else _hide_library_frames(stack):
                node = node.children.setdefault(frame, Node(frame))
                node.seconds += seconds
        return root

    def list_hot_spots(self, count: int) -> list[HotSpot]:
        """Return the functions with the most time of their own, without that of their callees."""
        totals: dict[tuple[Frame, Frame | None], float] = defaultdict(float)
        for stack, seconds in self.stacks.items():
            caller = next((frame for frame in reversed(stack) if frame.is_application), None)
            totals[stack[-1], None if caller == stack[-1] else caller] += seconds
        spots = [HotSpot(frame, caller, seconds) for (frame, caller), seconds in totals.items()]
        return sorted(spots, key=lambda spot: -spot.seconds)[:count]


def _hide_library_frames(stack: Stack) -> Iterator[Frame]:
    """Keep the shop's frames. After the last one, keep the function it called and the innermost."""
    runs = [list(run) for _key, run in groupby(stack, lambda frame: frame.is_application)]
    for run in runs:
        if run[0].is_application:
            yield from run
        elif run is runs[-1]:
            yield from dict.fromkeys((run[0], run[-1]))
