from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client.exposition import choose_encoder

from servicekit.telemetry.exposition import CachingEncoder

ACCEPT_HEADERS = ("text/plain", "application/openmetrics-text; version=1.0.0")


def test_after_any_updates_the_text_is_the_same_as_the_librarys(random):
    registry, encoder = CollectorRegistry(), CachingEncoder()
    counter = Counter("events", "Events.", ["kind"], registry=registry)
    gauge = Gauge("depth", "Depth.", registry=registry)
    histogram = Histogram("seconds", "Seconds.", registry=registry)
    updates = (
        lambda: counter.labels(random.choice('ab"')).inc(),
        lambda: gauge.set(random.randrange(3)),
        lambda: histogram.observe(random.random(), {"trace_id": str(random.randrange(9))}),
        counter.clear,
    )
    for _ in range(100):
        random.choice(updates)()
        accept = random.choice(ACCEPT_HEADERS)
        encode, content_type = choose_encoder(accept)
        expected = encode(registry), content_type
        assert encoder.encode_families(registry.collect(), accept) == expected
