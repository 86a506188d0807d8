"""The cluster's node: network, mount, PID and UTS namespaces, and a cgroup for its pods.

The network namespace has no interface to the outside. When PID 1 exits, the kernel ends every
process of the node, and its mounts, interfaces and firewall rules disappear with them.
"""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

NODE_NAME = "node"
NODE_ADDRESS = "10.244.0.1"
POD_NETWORK = "10.244.0.0/24"
SERVICE_NETWORK = "10.96.0.0/16"
API_SERVICE_ADDRESS = "10.96.0.1"
NAMESPACES = ("net", "mount", "uts")


class Node:
    def __init__(self, directory, cgroup, unshare_pid):
        self.directory, self.cgroup = directory, cgroup
        self._unshare_pid = unshare_pid
        self._processes = {}

    def wrap_command(self, *command, namespaces=NAMESPACES):
        """Return a command that runs in the node's PID namespace and in `namespaces`."""
        return [
            "nsenter",
            f"--target={self._unshare_pid}",
            f"--pid=/proc/{self._unshare_pid}/ns/pid_for_children",
            *(f"--{name}" for name in namespaces),
            *map(str, command),
        ]

    def start_process(self, name, *command, namespaces=NAMESPACES, **variables):
        with self._get_log_path(name).open("w") as log_file:
            self._processes[name] = subprocess.Popen(
                self.wrap_command(*command, namespaces=namespaces),
                env={"PATH": os.environ["PATH"], **variables},
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
            )

    def publish_port(self, port):
        """Relay `port` of the machine's loopback interface to the same port of the node's."""
        path = self.directory / f"{port}.sock"
        # Without -t, socat closes a connection 0.5 s after one direction has ended.
        socat = ("socat", "-t", 60)
        self.start_process(
            f"relay-{port}-node",
            *socat,
            f"UNIX-LISTEN:{path},fork,backlog=128",
            f"TCP:127.0.0.1:{port},nodelay",
        )
        self.start_process(
            f"relay-{port}-host",
            *socat,
            f"TCP-LISTEN:{port},bind=127.0.0.1,reuseaddr,fork,nodelay,backlog=128",
            f"UNIX-CONNECT:{path}",
            namespaces=(),
        )

    def check_processes(self):
        for name, process in self._processes.items():
            if process.poll() is not None:
                log_tail = self._get_log_path(name).read_text()[-2000:]
                raise RuntimeError(f"{name} exited with status {process.returncode}:\n{log_tail}")

    def wait_for_processes(self):
        for process in self._processes.values():
            process.wait()

    def _get_log_path(self, name):
        return self.directory / f"{name}.log"


@contextmanager
def run_node(directory):
    command = ["unshare", *(f"--{name}" for name in NAMESPACES), "--pid", "--fork", "--mount-proc"]
    command += [Path(__file__).with_name("isolate.sh"), directory]
    command += [NODE_NAME, NODE_ADDRESS, SERVICE_NETWORK]
    with create_cgroup(directory.name) as cgroup:
        # PID 1 exits when its stdin is closed, so the node also ends if this process is killed.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as unshare:
            assert unshare.stdout.readline() == b"ready\n", "cannot create the node's namespaces"
            node = Node(directory, cgroup, unshare.pid)
            yield node
        node.wait_for_processes()


@contextmanager
def create_cgroup(name):
    """Create the cgroup `name` in every hierarchy, and remove it with its descendants."""
    mounts = map(str.split, Path("/proc/mounts").read_text().splitlines())
    paths = [Path(path, name) for _, path, kind, *_ in mounts if kind in ("cgroup", "cgroup2")]
    try:
        for path in paths:
            path.mkdir()
        yield f"/{name}"
    finally:
        for path in paths:
            for directory, _, _ in os.walk(path, topdown=False):
                Path(directory).rmdir()
