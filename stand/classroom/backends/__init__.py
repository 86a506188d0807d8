"""The back ends of a class."""

from stand.classroom.backends.interface import Backend
from stand.classroom.model import Classroom
from stand.classroom.store import ClassStore


def create_backend(store: ClassStore, classroom: Classroom) -> Backend:
    if classroom.kubernetes:
        from stand.classroom.backends.kubernetes import KubernetesBackend

        return KubernetesBackend(store, classroom, classroom.kubernetes)
    from stand.classroom.backends.local import LocalBackend

    return LocalBackend(store, classroom)
