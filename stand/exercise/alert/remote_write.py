"""Encode a request of Prometheus's remote write protocol, version 1.

The message has four fields, and Snappy allows an uncompressed block, so no library is needed.
"""

import math
import struct
from collections.abc import Mapping

from stand.exercise.alert.scenarios import Labels, Samples

HEADERS = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}
# What Prometheus stores for a series that a failed scrape did not return.
STALE_MARKER = struct.pack("<Q", 0x7FF0000000000002)
SNAPPY_LITERAL_TAG = 63 << 2  # followed by the length minus 1, in 4 bytes


def encode_write_request(series: Mapping[Labels, Samples], offset_seconds: int) -> bytes:
    """`offset_seconds` is the Unix time of second 0. NaN becomes the stale marker."""
    message = b"".join(
        _encode_field(1, _encode_series(labels, samples, offset_seconds))
        for labels, samples in series.items()
    )
    header = _encode_varint(len(message)) + struct.pack("<BI", SNAPPY_LITERAL_TAG, len(message) - 1)
    return header + message


def _encode_series(labels: Labels, samples: Samples, offset_seconds: int) -> bytes:
    fields = [
        _encode_field(1, _encode_field(1, name.encode()) + _encode_field(2, value.encode()))
        for name, value in labels
    ]
    for second, number in samples:
        value_bytes = STALE_MARKER if math.isnan(number) else struct.pack("<d", number)
        timestamp = _encode_varint((offset_seconds + second) * 1000)
        fields.append(_encode_field(2, b"\x09" + value_bytes + b"\x10" + timestamp))
    return b"".join(fields)


def _encode_field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _encode_varint(len(content)) + content


def _encode_varint(number: int) -> bytes:
    result = bytearray()
    while number > 0x7F:
        result.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*result, number])
