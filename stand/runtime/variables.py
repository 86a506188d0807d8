"""Validate the variables that the user sets in `.env` or the shell."""

import re
from difflib import get_close_matches
from ipaddress import IPv4Address

from stand.envfile import read_env
from stand.errors import StandError
from stand.folder import PORTS, Folder, get_port_variable
from stand.i18n import _

PORT_VARIABLES = frozenset(map(get_port_variable, PORTS))
# Variables of the `stand` command itself, which compose.yaml does not mention.
COMMAND_VARIABLES = frozenset(
    {"STAND_DATA", "STAND_CACHE", "STAND_CHANNEL", "STAND_RELEASE_MIRROR", "STAND_LANG"}
    | {"STAND_NAMESPACE", "STAND_KUBE_CONTEXT", "STAND_HELM_VALUES"}
    | {f"STAND_{port.service.upper()}_URL" for port in PORTS.values()}
)
# These are needed to find `.env` and to start Python, so `.env` cannot set them.
SHELL_ONLY_VARIABLES = frozenset({"STAND_DIR", "STAND_PYTHON"})
# Compose reads its own options from the same file.
DOCKER_PREFIXES = ("COMPOSE_", "DOCKER_", "BUILDKIT_", "BUILDX_")


def list_referenced_variables(text: str) -> set[str]:
    """The names in the `${NAME...}` references of `text`."""
    return set(re.findall(r"(?<!\$)\$\{(\w+)", text))


def list_known_variables(folder: Folder) -> set[str]:
    """The variables that have an effect in `.env`."""
    compose_file = folder.get_asset_path("compose.yaml").read_text(encoding="utf-8")
    return list_referenced_variables(compose_file) | PORT_VARIABLES | COMMAND_VARIABLES


def list_env_warnings(folder: Folder) -> list[str]:
    """One message for each key of `.env` that has no effect."""
    if not (keys := read_env(folder.env_file).keys()):
        return []
    known = list_known_variables(folder)
    # The user's own Compose files may reference further variables.
    used = known.union(
        *(
            list_referenced_variables(path.read_text(encoding="utf-8", errors="replace"))
            for path in folder.path.glob("*compose*.y*ml")
        )
    )
    warnings = []
    for key in keys:
        if key.upper() in SHELL_ONLY_VARIABLES:
            warnings.append(
                _(
                    "{env_file}: {key} is ignored; set {variable} in the shell",
                    env_file=folder.env_file,
                    key=key,
                    variable=key.upper(),
                )
            )
        elif key not in used and not key.startswith(DOCKER_PREFIXES):
            suggestion = suggest_variable(key, known)
            hint = (
                _("did you mean {suggestion}?", suggestion=suggestion)
                if suggestion
                else _(".env.example lists the names")
            )
            warnings.append(
                _(
                    "{env_file}: unknown variable {key} is ignored; {hint}",
                    env_file=folder.env_file,
                    key=key,
                    hint=hint,
                )
            )
    return warnings


def suggest_variable(key: str, known: set[str]) -> str | None:
    name = key.upper()
    # The variable of a payment knob, such as `delay_ms`, has a prefix.
    exact = [each for each in (name, f"PAYMENT_{name}") if each in known]
    return next(iter(exact or get_close_matches(name, known, n=1, cutoff=0.7)), None)


def validate_access_settings(folder: Folder) -> None:
    """The shop validates these too, but Grafana and Traefik would already be listening by then."""
    for name in ("shop", "console"):
        variable, host = folder.get_bind_variable(name), folder.get_listen_host(name)
        try:
            address = IPv4Address(host)
        except ValueError:
            raise StandError(
                _("{variable} must be an IPv4 address, got {host!r}", variable=variable, host=host)
            ) from None
        if not address.is_loopback and not folder.admin_token:
            raise StandError(
                _(
                    "{variable}={host} is not loopback, so set ADMIN_TOKEN",
                    variable=variable,
                    host=host,
                )
            )
    for variable in ("ADMIN_TOKEN", "TEAM_TOKEN"):
        if not re.fullmatch(r"[A-Za-z0-9._~+/=-]*", folder.variables.get(variable, "")):
            raise StandError(
                _("{variable} must be letters, digits and . _ ~ + / = -", variable=variable)
            )
    if folder.team_token and folder.admin_token in ("", folder.team_token):
        raise StandError(_("TEAM_TOKEN requires an ADMIN_TOKEN that differs from it"))
