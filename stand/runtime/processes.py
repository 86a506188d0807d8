"""Inspect and signal operating system processes."""

from collections.abc import Iterable
from contextlib import suppress

import psutil


def has_exited(process: psutil.Process) -> bool:
    """A process is a zombie once its main thread ends, but other threads keep its ports open."""
    try:
        is_zombie = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return is_zombie or not process.is_running()
    except psutil.NoSuchProcess:
        return True


def is_frozen(pid: int) -> bool:
    """Whether SIGSTOP has suspended the process."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.NoSuchProcess:
        return False


def signal_tree(pid: int, signal_number: int) -> list[psutil.Process]:
    """Signal the process and its descendants, and return them. A `pid` of 0 selects none.

    A process group would miss PostgreSQL's children, which start their own sessions.
    """
    tree = []
    if pid:
        with suppress(psutil.NoSuchProcess):
            tree.append(psutil.Process(pid))
            # The parent is first: after SIGSTOP it cannot fork a child that the list would miss.
            tree[0].send_signal(signal_number)
            tree += tree[0].children(recursive=True)
    signal_processes(tree[1:], signal_number)
    return tree


def signal_processes(processes: Iterable[psutil.Process], signal_number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal_number)


def list_listening_ports(pids: Iterable[int]) -> set[int]:
    """The TCP ports on which the processes and their descendants listen."""
    ports = set()
    for pid in pids:
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            for process in (parent, *parent.children(recursive=True)):
                for connection in process.net_connections("tcp"):
                    if connection.status == psutil.CONN_LISTEN and connection.laddr:
                        ports.add(connection.laddr.port)
    return ports
