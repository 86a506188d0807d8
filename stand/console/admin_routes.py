"""The routes that the command line calls. Only those of the team's router accept TEAM_TOKEN."""

from collections.abc import Mapping

from fastapi import APIRouter

from servicekit.http.admin import create_admin_router
from servicekit.http.auth import Rejection, check_admin_access
from stand.console.answer_routes import add_answer_routes
from stand.console.controller import ConsoleController
from stand.console.course_routes import add_course_routes
from stand.console.credentials import Credentials
from stand.console.incident_routes import add_incident_control_routes, add_incident_play_routes
from stand.console.roles import Role
from stand.console.terminal_routes import add_terminal_routes


def create_instructor_router(controller: ConsoleController, credentials: Credentials) -> APIRouter:
    def check_access(headers: Mapping[str, str], admin_token: str, token: str) -> Rejection | None:
        if credentials.find_role_by_token(token) is Role.TEAM:
            return 403, "this route requires ADMIN_TOKEN, got TEAM_TOKEN"
        return check_admin_access(headers, admin_token, token)

    router = create_admin_router(credentials.admin_token, check_access)

    @router.post("/load/stop")
    async def stop_load() -> dict[str, bool]:
        return {"stopped": await controller.stop_load()}

    add_incident_control_routes(router, controller, is_shared=bool(credentials.admin_token))
    add_course_routes(router, controller)
    if credentials.team_token:
        add_answer_routes(router, controller)
    return router


def create_team_router(controller: ConsoleController, credentials: Credentials) -> APIRouter:
    """The routes that accept either token."""

    def check_access(headers: Mapping[str, str], admin_token: str, token: str) -> Rejection | None:
        has_role = credentials.find_role_by_token(token)
        return check_admin_access(headers, admin_token, admin_token if has_role else "")

    router = create_admin_router(credentials.admin_token, check_access)
    add_incident_play_routes(router, controller)
    add_terminal_routes(router, controller)
    return router
