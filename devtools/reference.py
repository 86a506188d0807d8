"""Generate .env.example, compose.yaml's variables, the reference and the chart's generated files.

Run `python -m devtools.reference` after changing a setting, a metric, compose.yaml or the
configuration of Prometheus or the gateway.
"""

import importlib
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from prometheus_client.metrics import MetricWrapperBase

from devtools.chart import CHART_RENDERERS
from payment.settings import PaymentKnobs
from servicekit.config.common import AccessSettings, ExporterSettings
from servicekit.config.settings import SettingMetadata, Settings, Value, get_settings_metadata
from servicekit.history.marks import MARK_HELP, MARK_LABELS
from servicekit.history.model import MARK_METRIC
from servicekit.telemetry.metrics import KNOB_HELP
from shop.api.http_metrics import BUILD_INFO_HELP
from shop.knobs import ShopKnobs
from shop.settings import StartupSettings
from stand.console.settings import HostingSettings
from stand.folder import PORTS, get_port_variable
from stand.telemetry.store.metrics import StoreMetrics
from stand.telemetry.store.settings import RetentionSettings

ROOT = Path(__file__).resolve().parents[1]
METRIC_PACKAGES = ("servicekit", "shop", "payment")


class Variable(NamedTuple):
    group: str
    name: str
    default: str
    allowed_values: str
    description: str


class MetricInfo(NamedTuple):
    name: str
    type: str
    labels: tuple[str, ...]
    description: str


# The OpenTelemetry SDK, Compose and the `stand` command read these; no settings class does.
EXTERNAL_VARIABLES = [
    Variable(
        "Trace sampling",
        "OTEL_TRACES_SAMPLER",
        "parentbased_always_on",
        "a sampler's name",
        "Which requests are traced; parentbased_traceidratio keeps a share.",
    ),
    Variable("Trace sampling", "OTEL_TRACES_SAMPLER_ARG", "1", "0 to 1", "That share."),
    Variable("Student", "STAND_LANG", "", "en or ru", "The language of commands and the console."),
    Variable("Student", "STAND_STUDENT", "", "a name", "The student's name in result files."),
    Variable("Images", "IMAGE_PREFIX", "", "a registry, ending in /", "A mirror of Docker Hub."),
    Variable(
        "Images",
        "GHCR_PREFIX",
        "ghcr.io/",
        "a registry, ending in /",
        "A mirror for cAdvisor's image.",
    ),
]


def format_default(value: Value) -> str:
    return str(int(value) if not isinstance(value, str) and value == int(value) else value)


def _make_variable(metadata: SettingMetadata) -> Variable:
    unit = f" ({metadata.unit})" if metadata.unit and metadata.type != "string" else ""
    requires = f" Needs {' and '.join(metadata.requires)}." if metadata.requires else ""
    return Variable(
        metadata.group,
        metadata.variable,
        format_default(metadata.default),
        metadata.allowed_values + unit,
        metadata.description + requires,
    )


def list_variables(*models: type[Settings]) -> list[Variable]:
    return [
        _make_variable(metadata)
        for model in models
        for metadata in get_settings_metadata(model).values()
    ]


def list_knob_variables() -> list[Variable]:
    return list_variables(PaymentKnobs, ShopKnobs)


def list_startup_variables() -> list[Variable]:
    ports = [
        Variable(
            "Ports",
            get_port_variable(name),
            str(port.default),
            "a port",
            port.description + " Without Docker only." * port.is_local_only,
        )
        for name, port in PORTS.items()
    ]
    declared = list_variables(
        StartupSettings, AccessSettings, HostingSettings, ExporterSettings, RetentionSettings
    )
    return [*declared, *EXTERNAL_VARIABLES, *ports]


def list_metrics() -> list[MetricInfo]:
    """Return every metric that our services declare."""
    metrics = {
        MetricInfo("knob_value", "gauge", ("key",), KNOB_HELP),
        MetricInfo("shop_build_info", "gauge", ("version",), BUILD_INFO_HELP),
        MetricInfo(MARK_METRIC, "gauge", MARK_LABELS, MARK_HELP),
    }
    modules = [
        importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for package in METRIC_PACKAGES
        for file in (ROOT / package).rglob("[!_]*.py")
    ]
    for namespace in (*modules, StoreMetrics()):
        for metric in vars(namespace).values():
            if isinstance(metric, MetricWrapperBase):
                [family] = metric.describe()
                name = family.name + "_total" * (family.type == "counter")
                labels = tuple(metric._labelnames)
                metrics.add(MetricInfo(name, family.type, labels, family.documentation))
    return sorted(metrics)


def _group_variables(variables: Iterable[Variable]) -> Iterator[tuple[str, Iterator[Variable]]]:
    return groupby(variables, lambda variable: variable.group)


def render_env_example() -> str:
    lines = ["# Every variable, at its default. Copy this file to .env; the shell overrides .env."]
    for group, variables in _group_variables([*list_knob_variables(), *list_startup_variables()]):
        lines += ["", f"# --- {group}"]
        for variable in variables:
            # Students grep for KEY=, so a comment must not contain one.
            description = variable.description.partition(" Needs ")[0]
            lines.append(f"# {description} Takes {variable.allowed_values}.")
            lines.append(f"{variable.name}={variable.default}")
    return "\n".join(lines) + "\n"


def render_compose_file() -> str:
    text = (ROOT / "compose.yaml").read_text(encoding="utf-8")
    startup = [each for each in list_variables(StartupSettings) if not each.name.endswith("_URL")]
    blocks = {"shop": startup + list_variables(ShopKnobs), "payment": list_variables(PaymentKnobs)}
    for service, variables in blocks.items():
        block = "".join(f"      {v.name}: ${{{v.name}:-{v.default}}}\n" for v in variables)
        markers = rf"(?s)(# <{service} variables>\n).*?( *# </{service} variables>)"
        text = re.sub(markers, rf"\g<1>{block}\g<2>", text)
    return text


def _render_tables(variables: Iterable[Variable]) -> Iterator[str]:
    for group, members in _group_variables(variables):
        yield f"\n### {group}\n\n| Variable | Default | Takes | Meaning |\n|---|---|---|---|"
        for each in members:
            default = f"`{each.default}`" if each.default else ""
            yield f"| `{each.name}` | {default} | {each.allowed_values} | {each.description} |"


def _render_metric_row(metric: MetricInfo) -> str:
    labels = ", ".join(f"`{label}`" for label in metric.labels)
    return f"| `{metric.name}` | {metric.type} | {labels} | {metric.description} |"


def render_reference() -> str:
    lines = [
        "# Knobs, variables and metrics\n",
        "`python -m devtools.reference` writes this page from the declarations in the source.\n",
        "## Knobs\n",
        "A knob is a variable, which gives its start value, and a live key for `stand set`.",
        "The key is the variable in lower case, without `PAYMENT_` for the payment faults.",
        *_render_tables(list_knob_variables()),
        "\n## Start-up variables\n\nThese take effect when a service is recreated.",
        *_render_tables(list_startup_variables()),
        "\n## Metrics\n",
        "`payment_*` come from the stub. The worker exports the queue, refund and reconciliation",
        "metrics, and counts its own attempts and paid orders under the shop's names.\n",
        "| Metric | Type | Labels | Meaning |\n|---|---|---|---|",
        *map(_render_metric_row, list_metrics()),
    ]
    return "\n".join(lines) + "\n"


RENDERERS = {
    ".env.example": render_env_example,
    "compose.yaml": render_compose_file,
    "docs/reference.md": render_reference,
    **CHART_RENDERERS,  # after compose.yaml, which they read
}

if __name__ == "__main__":
    for name, render_file in RENDERERS.items():
        (ROOT / name).write_text(render_file(), encoding="utf-8")
