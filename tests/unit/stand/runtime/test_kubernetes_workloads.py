"""The state of a service, from objects in the form in which the API server returns them."""

import pytest

from stand.runtime.kubernetes.kubectl import NAME_LABEL
from stand.runtime.kubernetes.workloads import PAUSED_ANNOTATION, Pod, parse_workloads

RUNNING, TERMINATED = {"running": {}}, {"terminated": {"exitCode": 1}}
BACKING_OFF = {"waiting": {"reason": "CrashLoopBackOff"}}
TERMINATING = {"deletionTimestamp": "2027-01-01T00:00:00Z"}


def make_deployment(name="shop", replicas=1, **status):
    current = {"observedGeneration": 2, "updatedReplicas": 1, "readyReplicas": 1}
    return {
        "kind": "Deployment",
        "metadata": {"name": name, "generation": 2, "labels": {NAME_LABEL: name}},
        "spec": {"replicas": replicas},
        "status": current | status,
    }


def make_pod(metadata=None, phase="Running", **container):
    status = {"name": "shop", "containerID": "second", "ready": True, "state": RUNNING} | container
    return {
        "kind": "Pod",
        "metadata": {"name": "shop-1", "labels": {NAME_LABEL: "shop"}} | (metadata or {}),
        "status": {"phase": phase, "containerStatuses": [status]},
    }


def make_paused_pod(container_id):
    return make_pod({"annotations": {PAUSED_ANNOTATION: container_id}})


@pytest.mark.parametrize(
    ("resources", "expected"),
    [
        ([make_deployment(), make_pod()], "running"),
        ([make_pod(), make_deployment()], "running"),
        ([make_deployment()], "starting"),
        ([make_deployment(), make_pod(ready=False)], "starting"),
        ([make_deployment(), make_pod(TERMINATING)], "starting"),
        ([make_deployment(replicas=0), make_pod(TERMINATING)], "stopped"),
        ([make_deployment(), make_paused_pod("second")], "paused"),
        ([make_deployment(), make_paused_pod("first")], "running"),
    ],
)
def test_the_state_of_a_service(resources, expected):
    assert parse_workloads(resources)["shop"].state == expected


@pytest.mark.parametrize(
    ("resources", "expected"),
    [
        ([make_deployment(), make_pod()], True),
        ([make_deployment(), make_pod(), make_pod(phase="Failed")], True),
        ([make_deployment(observedGeneration=1), make_pod()], False),
        ([make_deployment(updatedReplicas=0), make_pod()], False),
        ([make_deployment(readyReplicas=0), make_pod(ready=False)], False),
        ([make_deployment(), make_pod(), make_pod(TERMINATING)], False),
    ],
)
def test_a_rollout_ends_when_only_ready_pods_of_the_new_template_remain(resources, expected):
    assert parse_workloads(resources)["shop"].is_rolled_out is expected


def test_a_workload_that_is_not_a_service_is_ignored():
    assert list(parse_workloads([make_deployment("other"), make_deployment()])) == ["shop"]


def test_each_exit_of_a_crashing_container_is_counted_once():
    statuses = [
        {"state": {"waiting": {"reason": "PodInitializing"}}},
        {"state": RUNNING},
        {"state": TERMINATED},
        {"state": RUNNING, "lastState": TERMINATED, "restartCount": 1},
        {"state": TERMINATED, "lastState": TERMINATED, "restartCount": 1},
        {"state": BACKING_OFF, "lastState": TERMINATED, "restartCount": 1},
    ]
    assert [Pod(make_pod(**status)).exit_count for status in statuses] == [0, 0, 1, 1, 2, 2]


def test_the_obstacle_is_the_message_of_the_failed_condition():
    conditions = [
        {"type": "Available", "status": "False", "message": "no minimum availability"},
        {"type": "Progressing", "status": "True", "message": "created a replica set"},
        {"type": "ReplicaFailure", "status": "True", "message": "exceeded quota"},
    ]
    deployment, pod = make_deployment(conditions=conditions), make_pod(phase="Pending")
    pod["status"]["conditions"] = [{"type": "PodScheduled", "status": "False", "message": "no cpu"}]
    assert parse_workloads([deployment])["shop"].find_obstacle() == "exceeded quota"
    assert parse_workloads([deployment, pod])["shop"].find_obstacle() == "no cpu"
