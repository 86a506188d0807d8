"""Choose which of many expensive cases to run outside `scripts/test --long`."""

import os
from random import Random

import pytest

SAMPLE_SEED = os.environ.get("SAMPLE_SEED", "0")


def choose_sample(cases, count):
    """Return `count` of the cases. The choice depends only on the cases and on SAMPLE_SEED."""
    return sorted(Random(SAMPLE_SEED).sample(sorted(cases), count))


def mark_unsampled_as_long(cases, count):
    """Return every case as a pytest parameter; those outside the sample have the mark `long`."""
    sample = choose_sample(cases, count)
    return [pytest.param(case, marks=[] if case in sample else pytest.mark.long) for case in cases]
