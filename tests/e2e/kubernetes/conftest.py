"""The tests share one cluster, and those of a module share their stands."""

import json

import pytest

from tests.support import reserve_ports
from tests.support.kubernetes.cluster import run_cluster
from tests.support.kubernetes.images import IMAGE_VALUES, build_images


@pytest.fixture(scope="session")
def cluster():
    with (
        reserve_ports() as ports,
        run_cluster(api_port=ports[0], ingress_port=ports[1]) as cluster,
        pytest.MonkeyPatch.context() as patch,
    ):
        cluster.import_images(*build_images())
        for name, value in cluster.variables.items():
            patch.setenv(name, value)
        yield cluster


@pytest.fixture(scope="session")
def values_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("values") / "values.yaml"
    path.write_text(json.dumps(IMAGE_VALUES))
    return path
