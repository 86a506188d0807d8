"""Messages that are data: the stand reads them from a service or a file, and passes them to `_`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from devtools.translations.message import ROOT, Message
from payment.settings import PaymentKnobs
from servicekit.config.settings import get_settings_metadata
from shop.knobs import ShopKnobs
from stand.console.dashboards import Dashboard, expand_labels, read_dashboards
from stand.telemetry.prometheus import convert_annotation_template

ALERT_TEXTS = ("summary", "description")


def _make_messages(texts: Iterable[str], path: Path) -> Iterator[Message]:
    return (Message(text, path=path) for text in texts if any(map(str.isalpha, text)))


def extract_knobs() -> Iterator[Message]:
    for model, path in ((ShopKnobs, "shop/knobs.py"), (PaymentKnobs, "payment/settings.py")):
        for knob in get_settings_metadata(model).values():
            texts = (knob.topic, knob.group, knob.description, knob.unit)
            yield from _make_messages(texts, ROOT / path)


def extract_dashboards() -> Iterator[Message]:
    directory = ROOT / "grafana/dashboards"
    for dashboard in read_dashboards(directory).values():
        assert isinstance(dashboard, Dashboard), dashboard
        texts = [dashboard.title, dashboard.description]
        for panel in dashboard.panels:
            texts += [panel.title, panel.description]
            texts += [mapping.text for mapping in panel.value_mappings.values()]
            texts += [
                target.legend_format
                for target in panel.targets
                if any(map(str.isalpha, expand_labels(target.legend_format, {})))
            ]
        yield from _make_messages(texts, directory / f"{dashboard.uid}.json")


def extract_alerts() -> Iterator[Message]:
    for path in sorted((ROOT / "prometheus/rules").glob("*.yml")):
        for group in yaml.load(path.read_bytes(), yaml.CBaseLoader)["groups"]:
            for rule in group["rules"]:
                templates = [rule.get("annotations", {}).get(name, "") for name in ALERT_TEXTS]
                yield from _make_messages(map(convert_annotation_template, templates), path)


def extract_drills() -> Iterator[Message]:
    for path in sorted([*ROOT.glob("drills/*.yaml"), *ROOT.glob("exercises/*/live.yaml")]):
        drill = yaml.load(path.read_bytes(), yaml.CBaseLoader)
        texts = [*drill.get("timeline", ())]
        for label, lines in drill.get("plot", {}).items():
            texts += [label, *(lines if isinstance(lines, dict) else ())]
        for phase in drill["phases"]:
            texts += [phase["name"], *phase.get("expect", ())]
        yield from _make_messages(texts, path)
