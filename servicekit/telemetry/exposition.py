"""Encode metrics with prometheus-client, reusing the text of each family that has not changed.

Most families are the same from one scrape to the next, and encoding is most of a scrape's cost.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from prometheus_client.core import Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

OPENMETRICS_TERMINATOR = b"# EOF\n"


@dataclass
class _EncodedFamily(Collector):
    family: Metric
    text: bytes = b""

    def collect(self) -> Iterable[Metric]:
        return [self.family]


class CachingEncoder:
    def __init__(self) -> None:
        self._families: dict[tuple[str, str], _EncodedFamily] = {}  # by content type and name

    def encode_families(self, families: Iterable[Metric], accept: str) -> tuple[bytes, str]:
        """Return the body and its content type: OpenMetrics, with exemplars, if `accept` has it."""
        encode, content_type = choose_encoder(accept)
        parts = []
        for family in families:
            entry = self._families.get((content_type, family.name))
            if entry is None or entry.family != family:
                entry = self._families[content_type, family.name] = _EncodedFamily(family)
                entry.text = encode(entry).removesuffix(OPENMETRICS_TERMINATOR)
            parts.append(entry.text)
        if "openmetrics" in content_type:
            parts.append(OPENMETRICS_TERMINATOR)
        return b"".join(parts), content_type
