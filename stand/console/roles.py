"""Who is using the console. Like the language, the role follows a request into its tasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum

from stand.errors import StandError
from stand.i18n import _


class Role(StrEnum):
    INSTRUCTOR = "instructor"  # has ADMIN_TOKEN, or uses a stand that has no token
    TEAM = "team"  # has TEAM_TOKEN


# Code that runs outside a request has the fewest rights.
_current_role = ContextVar("role", default=Role.TEAM)


def get_role() -> Role:
    return _current_role.get()


def is_team() -> bool:
    return get_role() is Role.TEAM


@contextmanager
def use_role(role: Role) -> Iterator[None]:
    token = _current_role.set(role)
    try:
        yield
    finally:
        _current_role.reset(token)


def require_instructor() -> None:
    if is_team():
        raise StandError(_("only the instructor can do this"))
