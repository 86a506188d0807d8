"""List the stand's released interface, one line for each name that users' programs can rely on."""

import ast
import inspect
import json
import re
import sqlite3
from contextlib import closing
from importlib import import_module
from typing import get_args

import typer.main
from pydantic import BaseModel

from stand.cli.app import app
from stand.drill.model import Drill
from stand.engine import functions
from stand.engine.client_measures import Filters
from stand.incident.causes import load_shared_causes
from stand.incident.model import Scenario
from tests.support import ROOT, wait_until
from tests.support.console import run_console

# docs/load.md, "From Python".
PYTHON_NAMES = {
    "stand.client": ["StandClient.of"],
    "stand.drill.file": ["read_drill"],
    "stand.drill.outcome": ["Watcher.phase_began", "Watcher.progress", "Watcher.phase_judged"],
    "stand.drill.run": ["run_drill", "read_drill", "Watcher"],
    "stand.folder": ["Folder.find"],
    "stand.knobs": ["change", "Knobs.read"],
    "stand.load.run": ["run_load", "Stream"],
    "stand.load.traffic": ["Traffic", "Traffic.offer", "Traffic.drain"],
    "stand.metrics": ["Sampler", "Sampler.run"],
}
CLI_JSON_COMMANDS = (["audit"], ["load", "mix", "--rate", "2", "--duration", "1s"])


def list_commands(command=None, path="stand"):
    command = command or typer.main.get_command(app)
    yield f"command {path}"
    for parameter in command.params:
        yield from (f"flag {path} {option}" for option in parameter.opts if option[0] == "-")
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from list_commands(subcommand, f"{path} {name}")


def list_python_names():
    for module, names in PYTHON_NAMES.items():
        for name in names:
            value = import_module(module)
            for part in name.split("."):
                value = getattr(value, part, None)
            if value is not None:
                yield f"python {module} {name}"


def list_model_keys(annotation, path):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield f"yaml {path}.{field.alias or name}"
            yield from list_model_keys(field.annotation, f"{path}.{field.alias or name}")
    for argument in get_args(annotation):
        yield from list_model_keys(argument, path)


def list_yaml_names():
    yield from list_model_keys(Drill, "drill")
    yield from list_model_keys(Scenario, "incident")
    yield from (f"yaml cause {name}" for name in load_shared_causes())
    yield from (f"yaml filter {name}" for name in Filters.__annotations__)
    yield from (
        f"yaml function {name}" for name in [*functions.ARITHMETIC, *functions.SPECIAL_FORMS]
    )
    for name, function in functions.MEASURES.items():
        _, *parameters = inspect.signature(function).parameters.values()
        named = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
        yield f"yaml function {name}({', '.join(named)})"


def list_file_names():
    for line in (ROOT / ".env.example").read_text().splitlines():
        if line and line[0] != "#":
            yield f"variable {line}"
    for directory in ("drills", "incidents", "presets"):
        yield from (f"file {directory}/{path.name}" for path in ROOT.glob(f"{directory}/*.yaml"))
    for path in ROOT.glob("grafana/dashboards/*.json"):
        yield f"dashboard {json.loads(path.read_text())['uid']}"
    for path in ROOT.glob("prometheus/rules/*.yml"):
        for kind, name in re.findall(r"- (alert|record): (\S+)", path.read_text()):
            yield f"{kind} {name}"


def list_source_names():
    """Log fields and `detail` texts, most of which appear only under some fault."""
    for path in [*ROOT.glob("shop/**/*.py"), *ROOT.glob("payment/*.py")]:
        text = path.read_text()
        yield from (f"detail {each}" for each in re.findall(r'detail = (?:\d+, )?"(.*?)"', text))
        for call in ast.walk(ast.parse(text)):
            if isinstance(call, ast.Call) and re.fullmatch(
                r"bind_log_fields|record_event|log\.\w+", ast.unparse(call.func)
            ):
                yield from (f"log field {each.arg}" for each in call.keywords if each.arg)


def list_json_keys(label, value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from list_json_keys(label, item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"json {label} {path}.{key}"
            if key != "outcomes":  # its keys are data
                yield from list_json_keys(label, item, f"{path}.{key}")


def list_declared_names(stand):
    for service in ("shop", "payment", "worker"):
        client = stand.get_client(service)
        for path, operations in client.get("/openapi.json").json()["paths"].items():
            yield from (f"route {service} {method.upper()} {path}" for method in operations)
        for name, kind in re.findall(r"(?m)^# TYPE (\S+) (\S+)", client.get("/metrics").text):
            yield f"metric {name} {kind}"
        for sample in stand.get_samples(service):
            yield from (f"label {sample.name} {label}" for label in sample.labels if label != "le")
    for client in (stand.shop, stand.payment):
        for knob in client.get("/admin/knobs").json():
            allowed = knob["choices"] or [knob["minimum"], knob["maximum"]]
            yield f"knob {knob['key']} {knob['variable']} {allowed} {knob['group']}"


def list_response_keys(stand):
    stand.set_knobs(cache_enabled=1, cache_stale_on_error=1, rate_limit=1000, waiting_room_rate=100)
    buyer = stand.log_in_buyer()
    account = {"email": "interface@shop.lab", "password": "password"}
    responses = [buyer.add_item(), buyer.get("/api/cart"), order := buyer.post("/api/orders")]
    responses += [stand.shop.post(path, json=account) for path in ("/api/register", "/api/login")]
    paths = ("categories", "products", "products/1", "orders", "orders/1")
    responses += [buyer.get(f"/api/{path}") for path in paths]
    stand.set_knobs(fail_rate=1)
    assert buyer.place_order(2).status_code == 502
    paths = ("knobs", "failures", "lab/mark", "lab/audit")
    responses += [stand.shop.get(f"/admin/{path}") for path in paths]
    responses += [stand.payment.get(path) for path in ("/admin/ledger", "/admin/ledger/1")]
    for response in responses:
        label = f"{response.request.method} {response.url.path}"
        yield from list_json_keys(label, response.raise_for_status().json())
    voided = stand.payment.post("/void", json={"order_id": order.json()["id"]})
    yield from list_json_keys("POST /void", voided.json())
    [line] = wait_until(lambda: stand.get_logs(request_id=order.headers["x-request-id"]))
    yield from (f"log field {name}" for name in line)
    for key in stand.redis.scan_iter():
        if not key.startswith("limit:"):  # it expires within seconds
            yield f"redis {key.partition(':')[0]} {stand.redis.type(key)}"
    stand.set_knobs(fail_rate=0, rate_limit=0, waiting_room_rate=0)
    for command in CLI_JSON_COMMANDS:
        output = json.loads(stand.run_cli(*command, "--json").stdout)
        yield from list_json_keys(f"stand {command[0]}", output)


def list_incident_keys(stand):
    with run_console(stand):
        for action in ("start", "status", "hint", "answer", "check", "stop"):
            body = {"name": "slow-mail", "causes": ["mail-slow"]}
            response = stand.get_client("console").post(f"/admin/incident/{action}", json=body)
            label = f"POST /admin/incident/{action}"
            yield from list_json_keys(label, response.raise_for_status().json())


def list_stored_names(stand):
    columns = stand.run_sql(
        """SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = 'public' AND table_name !~ '^(pg_|pgqueuer)'"""
    )
    yield from (f"postgres {table}.{column}" for table, column in columns)
    payment_directory = stand.folder.data_directory / "payment"
    with closing(sqlite3.connect(payment_directory / "ledger.sqlite3")) as ledger:
        query = """SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
            WHERE t.type = 'table'"""
        yield from (f"ledger {table}.{column}" for table, column in ledger.execute(query))
    knobs_file = json.loads((payment_directory / "run/payment-knobs.json").read_text())
    yield from (f"knobs file {key}" for key in knobs_file)


def collect_interface(stand):
    """`stand` must be new: the lines depend on which rows and keys exist."""
    return sorted(
        {
            *list_commands(),
            *list_python_names(),
            *list_yaml_names(),
            *list_file_names(),
            *list_source_names(),
            *list_response_keys(stand),
            *list_declared_names(stand),
            *list_incident_keys(stand),
            *list_stored_names(stand),
        }
    )
