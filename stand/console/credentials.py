"""The role that a token or a login cookie proves."""

import hmac
from dataclasses import dataclass

from servicekit.http.auth import compare_secrets
from stand.console.roles import Role


@dataclass(frozen=True)
class Credentials:
    """A browser sends a cookie to every port of its host, and a class shares one ADMIN_TOKEN.

    So a cookie is not the token, and both its name and its value depend on the stand's TEAM_TOKEN.
    Nothing that a team receives is derived from ADMIN_TOKEN.
    """

    admin_token: str
    team_token: str = ""

    @property
    def cookie_name(self) -> str:
        return "console_" + _sign_text(self.team_token or self.admin_token, "name")[:8]

    def make_cookie_value(self, role: Role) -> str:
        return _sign_text(self._get_tokens()[role], f"console pass{self.team_token}")

    def find_role_by_token(self, token: str) -> Role | None:
        tokens = self._get_tokens()
        return next((role for role in tokens if compare_secrets(token, tokens[role])), None)

    def find_role_by_cookie(self, value: str) -> Role | None:
        roles = self._get_tokens()
        return next((r for r in roles if compare_secrets(value, self.make_cookie_value(r))), None)

    def _get_tokens(self) -> dict[Role, str]:
        tokens = {Role.INSTRUCTOR: self.admin_token, Role.TEAM: self.team_token}
        return {role: token for role, token in tokens.items() if token}


def _sign_text(key: str, text: str) -> str:
    return hmac.new(key.encode(), text.encode(), "sha256").hexdigest()
