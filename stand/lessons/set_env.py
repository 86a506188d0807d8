"""set-env.sh: change `.env` and recreate the services that read the changed variables."""

from collections.abc import Collection

from stand.envfile import write_env
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime import find_runtime
from stand.runtime.compose_config import read_compose_services
from stand.runtime.variables import suggest_variable


def set_variables(stand_directory: Folder, assignments: list[str]) -> list[str]:
    """Return the services that were recreated."""
    shop_keys, payment_keys = (
        read_compose_services()[service]["environment"] for service in ("shop", "payment")
    )
    keys = [assignment.partition("=")[0] for assignment in assignments]
    for key in keys:
        if key not in shop_keys and key not in payment_keys:
            suggestion = suggest_variable(key, {*shop_keys, *payment_keys})
            hint = (
                _("did you mean {suggestion}?", suggestion=suggestion)
                if suggestion
                else _(".env.example lists them")
            )
            raise StandError(
                _("{key} is not a variable of the shop or payment: {hint}", key=key, hint=hint)
            )
    reject_shell_overrides(stand_directory, keys)
    services = ["payment", "shop"] if any(key not in shop_keys for key in keys) else ["shop"]
    write_and_recreate(stand_directory, assignments, services)
    return services


def reject_shell_overrides(stand_directory: Folder, keys: Collection[str]) -> None:
    for key in keys:
        if key in stand_directory.environ:
            raise StandError(
                _("your shell sets {key}, which overrides .env: run `unset {key}`", key=key)
            )


def write_and_recreate(
    stand_directory: Folder, assignments: list[str], services: list[str]
) -> None:
    """If a service rejects a value, restore `.env` and the services."""
    runtime_class, env_file = type(find_runtime(stand_directory)), stand_directory.env_file

    def recreate_services() -> None:
        # A Folder caches its variables, so a new one is needed to read the changed file.
        runtime = runtime_class(Folder(stand_directory.path, stand_directory.environ))
        for service in services:
            runtime.recreate_service(service)

    original_content = env_file.read_bytes() if env_file.exists() else b""
    write_env(env_file, assignments)
    try:
        recreate_services()
    except StandError as error:
        env_file.write_bytes(original_content)
        recreate_services()
        raise StandError(_("{error}; .env and the stand are restored", error=error)) from None
