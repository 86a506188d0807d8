"""A drill on the shop's replicas is refused on the other runtimes."""

import subprocess
import sys

import pytest

from stand.client import StandClient
from stand.engine.host import ServiceController
from stand.engine.replicas import ReplicaController
from stand.errors import StandError
from stand.folder import Folder
from stand.runtime.local import LocalRuntime
from tests.support import ROOT


def test_the_command_refuses_it_before_the_quiz(tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "stand", "drill", "liveness-probe", "--quiz"],
        env={"STAND_DIR": str(tmp_path)},
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (2, "")
    assert "drill liveness-probe runs only on Kubernetes: set STAND_NAMESPACE" in result.stderr


def test_its_actions_are_refused_in_any_experiment(tmp_path):
    stand_directory = Folder(tmp_path, {})
    host = LocalRuntime(stand_directory)
    with pytest.raises(StandError, match="replicas need a stand on Kubernetes"):
        ReplicaController(StandClient.of(stand_directory), host, ServiceController(host))
