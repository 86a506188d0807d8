"""The Helm chart, and the values that a stand's directory gives it."""

import json
from collections.abc import Collection, Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

import yaml

from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import ASSETS_DIRECTORY
from stand.i18n import _

CHART_DIRECTORY = ASSETS_DIRECTORY / "deploy" / "shop-stand"
# The variables that are top-level values of the chart. The others go under `variables`.
TOKEN_VALUES = {"ADMIN_TOKEN": "adminToken", "TEAM_TOKEN": "teamToken"}
OPTIONAL_SERVICES = ("gateway", "prometheus")  # each has the value `<service>.enabled`

Values = dict[str, Any]


@cache
def read_chart_services() -> dict[str, Any]:
    path = CHART_DIRECTORY / "generated" / "services.yaml"
    return dict(yaml.load(path.read_bytes(), yaml.CSafeLoader))


def list_chart_variables(services: Collection[str]) -> set[str]:
    """The variables that one of `services` reads, including tokens."""
    names = set()
    for name in read_chart_services().keys() & services:
        service = read_chart_services()[name]
        names |= {
            each["variable"] for each in service["environment"].values() if "variable" in each
        }
        names |= {*service["tokens"]}
    return names


def get_variables(values: Values) -> dict[str, Any]:
    """The variables that `values` sets, including tokens."""
    tokens = {name: values.get(key) for name, key in TOKEN_VALUES.items()}
    variables = (values.get("variables") or {}) | tokens
    return {name: value for name, value in variables.items() if value not in (None, "")}


def replace_variables(values: Values, names: Collection[str], source: Mapping[str, Any]) -> Values:
    """Give the variables `names` their value in `source`, and unset those that it lacks."""
    variables = {name: value for name, value in get_variables(values).items() if name not in names}
    variables |= {name: source[name] for name in names if name in source}
    tokens = {key: variables.pop(name, "") for name, key in TOKEN_VALUES.items()}
    return values | tokens | {"variables": variables}


def merge_values(*layers: Values) -> Values:
    """Merge mappings recursively, as Helm does. The last layer wins."""

    def merge_pair(base: Any, override: Any) -> Any:
        if not (isinstance(base, dict) and isinstance(override, dict)):
            return override
        return base | {key: merge_pair(base.get(key), value) for key, value in override.items()}

    return dict(reduce(merge_pair, layers, {}))


def read_values_file(path: Path) -> Values:
    try:
        values = yaml.load(path.read_bytes(), yaml.CSafeLoader) or {}
    except OSError as error:
        reason = format_os_error(error)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).split())
    else:
        if isinstance(values, dict) and isinstance(values.get("variables") or {}, dict):
            return dict(json.loads(json.dumps(values, default=str)))  # Helm reads a date as text
        reason = _("expected a mapping like the chart's values.yaml")
    raise StandError(_("cannot read {path}: {reason}", path=path, reason=reason))


def parse_image(reference: str) -> Values:
    """The chart's `image` for `repository[:tag]`. The repository may include a port."""
    repository, separator, tag = reference.rpartition(":")
    if not separator or "/" in tag:
        repository, tag = reference, ""
    return {"repository": repository, "tag": tag}
