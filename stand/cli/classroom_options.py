"""The options of `stand class`, and access to the stored class."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from stand.folder import Folder

if TYPE_CHECKING:
    from stand.classroom.backends.interface import Backend
    from stand.classroom.store import ClassStore

TeamOption = Annotated[
    list[str] | None,
    typer.Option(
        "--team", metavar="TEAM", help="Only this team: its number or name. May be repeated."
    ),
]


def find_store() -> "ClassStore":
    from stand.classroom.store import ClassStore

    return ClassStore(Folder.find())


def read_backend() -> "Backend":
    from stand.classroom.backends import create_backend

    store = find_store()
    return create_backend(store, store.read_class())


@contextmanager
def lock_backend() -> "Iterator[Backend]":
    with find_store().hold_lock():
        yield read_backend()
