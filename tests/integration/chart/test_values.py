"""Tokens, variables, and what the chart publishes."""

from base64 import b64decode

import pytest

from payment.settings import PaymentKnobs
from shop.knobs import ShopKnobs
from tests.support.chart import RenderedChart, get_render_error


def get_tokens(chart):
    data = chart.get_objects("Secret")["tokens"]["data"]
    return {name: b64decode(value).decode() for name, value in data.items()}


def list_changed_pods(old_values, new_values):
    old, new = RenderedChart(old_values).pods, RenderedChart(new_values).pods
    return {name for name in old if old[name] != new[name]}


def test_a_stand_without_an_admin_token_gets_a_random_one(chart):
    token = get_tokens(chart)["ADMIN_TOKEN"]
    assert len(token) == 32
    assert token != get_tokens(RenderedChart())["ADMIN_TOKEN"]
    # The checksums are those of the Secret's token, so an upgrade that keeps it replaces no pod.
    assert RenderedChart(f"adminToken: '{token}'").pods == chart.pods


def test_tokens_are_in_the_secret_only():
    chart = RenderedChart("{adminToken: admin-secret-0123456, teamToken: team-secret-01234567}")
    expected = {"ADMIN_TOKEN": "admin-secret-0123456", "TEAM_TOKEN": "team-secret-01234567"}
    assert get_tokens(chart) == expected
    assert "-secret-" not in chart.text


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("adminToken: b", {"shop", "payment", "worker", "console", "telemetry", "gateway"}),
        ("adminToken: a\nteamToken: b", {"console"}),
        ("adminToken: a\nvariables: {DB_POOL_MAX: 15}", {"shop"}),
        ("adminToken: a\ningress: {host: a.lab}", set()),
    ],
)
def test_an_upgrade_replaces_only_the_pods_that_read_the_value(change, expected):
    assert list_changed_pods("adminToken: a", change) == expected


def test_unquoted_yaml_values_reach_the_services_as_typed():
    chart = RenderedChart("""
        variables:
          MAIL_MODE: off
          CACHE_ENABLED: true
          BUG_N_PLUS_ONE: false
          PAYMENT_RETRIES: 0
          PAYMENT_FAIL_RATE: 0.5
          TELEMETRY_RETENTION_SECONDS: 1000000
          CACHE_TTL:
    """)
    shop, payment = chart.get_environment("shop"), chart.get_environment("payment")
    assert (shop["MAIL_MODE"], shop["PAYMENT_RETRIES"], shop["CACHE_TTL"]) == ("off", "0", "60")
    assert chart.get_environment("telemetry")["TELEMETRY_RETENTION_SECONDS"] == "1000000"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (shop | payment).items():
            patch.setenv(name, value)
        knobs = ShopKnobs.from_environment()
        assert (knobs.cache_enabled, knobs.bug_n_plus_one) == (True, False)
        assert PaymentKnobs.from_environment().fail_rate == 0.5


def test_a_team_name_stays_text():
    chart = RenderedChart("""variables: {STAND_STUDENT: 'Ёж "1": {{ .Values }} $(ADMIN_TOKEN)'}""")
    # Kubernetes reads $$ as $, and would replace $(ADMIN_TOKEN) with the token.
    expected = 'Ёж "1": {{ .Values }} $$(ADMIN_TOKEN)'
    assert chart.get_environment("console")["STAND_STUDENT"] == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("variables: {DB_POOL_MAXX: 1}", "variables.DB_POOL_MAXX is unknown"),
        ("variables: {ADMIN_TOKEN: a}", "variables.ADMIN_TOKEN is unknown"),
        ("variables: {BIND_ADDR: 127.0.0.1}", "variables.BIND_ADDR is unknown"),
        ("variables: {STAND_STUDENT: 010}", "STAND_STUDENT"),
        ("adminToken: 1e3", "adminToken"),
        ("adminToken: a b", "adminToken"),
        ("admintoken: a", "admintoken"),
        ("{adminToken: a, teamToken: a}", "teamToken must differ from adminToken"),
        ("image: {repository: ''}", "repository"),
        ("ingress: {host: 'https://a.lab'}", "host"),
        ("ingress: {host: a.lab, shopHost: a.lab}", "shopHost must differ"),
    ],
)
def test_an_invalid_value_is_named(values, expected):
    assert expected in get_render_error(values)


def test_by_default_only_the_namespace_reaches_the_stand_and_nothing_is_published(chart):
    [policy] = (each["spec"] for each in chart.get_objects("NetworkPolicy").values())
    assert chart.select_pods(policy["podSelector"]["matchLabels"]) == set(chart.pods)
    assert policy["policyTypes"] == ["Ingress", "Egress"]
    assert policy["ingress"] == [{"from": [{"podSelector": {}}]}]
    same_namespace, dns = policy["egress"]
    assert same_namespace == {"to": [{"podSelector": {}}]}
    assert {port["port"] for port in dns["ports"]} == {53}
    assert not chart.get_objects("Ingress")
    assert not any("type" in each["spec"] for each in chart.get_objects("Service").values())


@pytest.mark.parametrize(
    ("hosts", "expected"),
    [
        ("host: a.lab", {("a.lab", "/", "console", 8002)}),
        (
            "host: a.lab, shopHost: b.lab",
            {("a.lab", "/", "console", 8002), ("b.lab", "/api", "shop", 8000)},
        ),
    ],
)
def test_the_ingress_and_the_policies_open_the_requested_services_only(hosts, expected):
    chart = RenderedChart(f"ingress: {{{hosts}, className: traefik, tlsSecretName: certificate}}")
    ingress = chart.get_objects("Ingress")["stand"]["spec"]
    routes = {
        (rule["host"], path["path"], service["name"], service["port"]["number"])
        for rule in ingress["rules"]
        for path in rule["http"]["paths"]
        for service in [path["backend"]["service"]]
    }
    assert routes == expected
    assert ingress["ingressClassName"] == "traefik"
    expected_hosts = sorted(host for host, *_ in expected)
    assert ingress["tls"] == [{"secretName": "certificate", "hosts": expected_hosts}]
    open_ports = {
        (name, port["port"])
        for policy in chart.get_objects("NetworkPolicy").values()
        for name in chart.select_pods(policy["spec"]["podSelector"]["matchLabels"])
        for rule in policy["spec"]["ingress"]
        if "from" not in rule
        for port in rule["ports"]
    }
    assert open_ports == {(name, port) for _, _, name, port in expected}
