"""run.sh: the k6 command line for bn.js, and the file for its summary."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from stand.client import REQUEST_TIMEOUT_SECONDS, StandClient
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import N_, _
from stand.lessons.layout import K6_SCRIPT, RESULTS_DIRECTORY
from stand.runtime.probes import make_http_probe
from stand.runtime.programs import get_program_path

SHIPPED_SCRIPT = Path(__file__).with_name("bn.js")


class Option(NamedTuple):
    default: str
    pattern: str
    description: str


OPTIONS = {
    "SCENARIO": Option(
        "mix", "product|checkout|mix|login|orders", N_("product, checkout, mix, login or orders")
    ),
    "RATE": Option("10", r"[1-9]\d{0,3}", N_("a whole number of visits a second, from 1 to 9999")),
    "DURATION": Option("60s", r"([1-9]\d*[hms])+", N_("a time such as 60s or 2m")),
}


@dataclass(frozen=True)
class K6Run:
    heading: str
    command: list[str]
    environ: dict[str, str]
    result_file: Path


def parse_options(assignments: list[str]) -> dict[str, str]:
    values = {key: option.default for key, option in OPTIONS.items()}
    for assignment in assignments:
        key, _separator, value = assignment.partition("=")
        if key not in OPTIONS:
            raise StandError(
                _(
                    "unknown option {assignment!r}: expected {options}=",
                    assignment=assignment,
                    options="=, ".join(OPTIONS),
                )
            )
        if not re.fullmatch(OPTIONS[key].pattern, value):
            raise StandError(
                _(
                    "{key} must be {description}, got {value!r}",
                    key=key,
                    description=_(OPTIONS[key].description),
                    value=value,
                )
            )
        values[key] = value
    return values


def prepare_k6_run(stand_directory: Folder, label: str, assignments: list[str]) -> K6Run:
    if not re.fullmatch(r"[\w.-]+", label):
        raise StandError(
            _(
                "the label comes first and names a file, such as cache-on; got {label!r}",
                label=label,
            )
        )
    options = parse_options(assignments)
    client = StandClient.of(stand_directory)
    client.send_request("shop", "GET", "/healthz", timeout=REQUEST_TIMEOUT_SECONDS)

    executable = shutil.which("k6") or str(get_program_path("k6"))
    # An empty address disables k6's REST API, whose port a concurrent run could not bind.
    command = [executable, "run", "--quiet", "--no-color", "--address="]
    if make_http_probe("prometheus", "/-/ready")(stand_directory):
        command += ["--out", "experimental-prometheus-rw", "--tag", f"testid={label}"]
    heading = " ".join([label, *(f"{key}={value}" for key, value in options.items())])
    script = Path.home() / K6_SCRIPT
    if script.is_file() and script.read_bytes() != SHIPPED_SCRIPT.read_bytes():
        heading += _(
            " (running {script}, which differs from {shipped_script})",
            script=script,
            shipped_script=SHIPPED_SCRIPT,
        )
    else:
        script = SHIPPED_SCRIPT
    environ = {
        **stand_directory.environ,
        **options,
        "BASE_URL": stand_directory.get_url("shop"),
        "ADMIN_TOKEN": stand_directory.admin_token,
        "NO_PROXY": "*",
        "K6_NO_USAGE_REPORT": "true",
        "K6_PROMETHEUS_RW_SERVER_URL": f"{stand_directory.get_url('prometheus')}/api/v1/write",
        "K6_PROMETHEUS_RW_TREND_STATS": "p(50),p(95),p(99)",
    }
    result_file = Path.home() / RESULTS_DIRECTORY / f"11-{label}.txt"
    result_file.parent.mkdir(parents=True, exist_ok=True)
    return K6Run(heading, [*command, str(script)], environ, result_file)
