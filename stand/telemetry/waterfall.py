"""The layout of a trace as a waterfall, shared by the terminal and the console."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from stand.i18n import _
from stand.telemetry.models import Span
from stand.telemetry.time_range import NS_PER_MS

POOL_SPAN_NAME = "db.pool.getconn"
MIN_POOL_WAIT_MS = 50
MIN_REPEATED_QUERY_COUNT = 5
# A server span ends just after its response is sent, so it may end slightly after the client's.
MIN_OVERRUN_MS = 50


@dataclass(frozen=True, kw_only=True)
class WaterfallRow:
    span: Span
    depth: int
    offset_ms: float  # from the start of the trace
    start_fraction: float  # the bar's left edge, from 0 to 1
    width_fraction: float
    overrun_ms: float  # time after the parent ended (zombie work), or 0; it is the bar's right end
    repeat_index: int  # from 1, among the siblings with the same operation
    repeat_count: int
    is_retry: bool  # one of several attempts of a call that failed at least once
    is_repeated_query: bool  # one of many identical statements: an N+1
    is_pool_wait: bool

    @property
    def annotations(self) -> list[str]:
        """Short labels of the flags above."""
        position = f"{self.repeat_index}/{self.repeat_count}"
        overrun = format_duration(self.overrun_ms)
        labels = {
            _("attempt {position}", position=position): self.is_retry,
            f"N+1 {position}": self.is_repeated_query,
            _("outlives parent by {duration}", duration=overrun): self.overrun_ms > 0,
            _("pool wait"): self.is_pool_wait,
        }
        return [label for label, applies in labels.items() if applies]


@dataclass(frozen=True)
class Waterfall:
    start_ns: int
    duration_ms: float
    rows: list[WaterfallRow]  # depth first; siblings by start time


def format_duration(milliseconds: float) -> str:
    if milliseconds >= 1000:
        return _("{seconds:.2f} s", seconds=milliseconds / 1000)
    precision = 0 if milliseconds >= 100 else 1 if milliseconds >= 1 else 2
    return _("{milliseconds} ms", milliseconds=f"{milliseconds:.{precision}f}")


def build_waterfall(spans: Sequence[Span]) -> Waterfall:
    """Lay out a non-empty trace. A span whose parent is missing is shown as a root."""
    ordered = sorted(spans, key=lambda span: (span.start_ns, -span.end_ns))
    start_ns = ordered[0].start_ns
    total_ns = max(max(span.end_ns for span in ordered) - start_ns, 1)
    repeat_counts = Counter(map(_get_operation, ordered))
    failed_operations = {_get_operation(span) for span in ordered if span.is_error}
    repeat_indexes = Counter[tuple[object, ...]]()
    rows = []
    for span, parent, depth in _walk_depth_first(ordered):
        operation = _get_operation(span)
        repeat_indexes[operation] += 1
        repeat_count = repeat_counts[operation]
        is_query = "db.system" in span.attributes
        is_repeated_call = repeat_count > 1 and span.kind == "client" and not is_query
        overrun_ms = (span.end_ns - max(parent.end_ns, span.start_ns)) / NS_PER_MS if parent else 0
        rows.append(
            WaterfallRow(
                span=span,
                depth=depth,
                offset_ms=(span.start_ns - start_ns) / NS_PER_MS,
                start_fraction=(span.start_ns - start_ns) / total_ns,
                width_fraction=(span.end_ns - span.start_ns) / total_ns,
                overrun_ms=overrun_ms if overrun_ms >= MIN_OVERRUN_MS else 0,
                repeat_index=repeat_indexes[operation],
                repeat_count=repeat_count,
                is_retry=is_repeated_call and operation in failed_operations,
                is_repeated_query=is_query and repeat_count >= MIN_REPEATED_QUERY_COUNT,
                is_pool_wait=span.name == POOL_SPAN_NAME and span.duration_ms >= MIN_POOL_WAIT_MS,
            )
        )
    return Waterfall(start_ns, total_ns / NS_PER_MS, rows)


def _get_operation(span: Span) -> tuple[object, ...]:
    statement = str(span.attributes.get("db.statement"))
    return span.parent_span_id, span.service, span.name, span.url, statement


def _walk_depth_first(spans: list[Span]) -> list[tuple[Span, Span | None, int]]:
    """Return (span, parent, depth) for each span once, even if parent ids form a cycle."""
    children = defaultdict(list)
    for index, span in enumerate(spans):
        children[span.parent_span_id].append(index)
    span_ids = {span.span_id for span in spans}
    roots = [index for index, span in enumerate(spans) if span.parent_span_id not in span_ids]
    stack: list[tuple[int, Span | None, int]] = [
        (index, None, 0) for index in reversed([*roots, *range(len(spans))])
    ]
    visited: dict[int, tuple[Span, Span | None, int]] = {}
    while stack:
        index, parent, depth = stack.pop()
        if index not in visited:
            span = spans[index]
            visited[index] = span, parent, depth
            stack += [(child, span, depth + 1) for child in reversed(children[span.span_id])]
    return list(visited.values())
