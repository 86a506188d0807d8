"""Every PromQL query in the committed dashboards and rules."""

import json
import re

import yaml

from tests.support import ROOT

RULES = [
    rule
    for path in sorted((ROOT / "prometheus/rules").glob("*.yml"))
    for group in yaml.safe_load(path.read_bytes())["groups"]
    for rule in group["rules"]
]
# A name with _ or : in it, or `up`, that is not a function; then its labels.
SELECTOR = re.compile(
    r'(?<![\w:])(?!group_left)(?:[a-z]+[_:][\w:]+|up)(?![\w:(]| by)(?:{(?:"[^"]*"|[^}])*})?'
)


def list_dashboard_queries():
    queries = set()
    for path in (ROOT / "grafana/dashboards").glob("*.json"):
        dashboard = json.loads(path.read_bytes())
        for panel in dashboard["panels"]:
            if panel.get("datasource", {}).get("uid") == "prometheus":
                queries |= {target["expr"] for target in panel["targets"]}
        queries |= {annotation["expr"] for annotation in dashboard["annotations"]["list"]}
    # Four scrape intervals, which Grafana uses for a short time range.
    return {query.replace("$__rate_interval", "8s") for query in queries}


def list_rule_queries():
    """Rewrite alerts so that they return a sample whenever their input series exist.

    A comparison gets `bool`, and `unless` becomes `or`.
    """
    return {
        re.sub(r"(?<=\s)(>|<|==) ", r"\1 bool ", rule["expr"]).replace(" unless ", " or ")
        if "alert" in rule
        else rule["expr"]
        for rule in RULES
    } | {rule["record"] for rule in RULES if "record" in rule}


def extract_selectors(queries):
    """Selectors are checked separately, because `or` can hide one that matches nothing."""
    return {selector for query in queries for selector in SELECTOR.findall(query)}
