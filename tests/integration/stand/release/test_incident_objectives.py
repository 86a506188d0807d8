import re

from tests.support import ROOT


def test_each_release_incident_needs_a_field_that_the_base_release_lacks(stand):
    """So rolling back every release fails the check."""
    buyer = stand.log_in_buyer()
    responses = {
        "product": buyer.get("/api/products/1"),
        "list": buyer.get("/api/products"),
        "add": buyer.add_item(),
        "order": buyer.place_order(),
    }
    paths = sorted(ROOT.glob("incidents/release-*.yaml"))
    assert paths
    for path in paths:
        [(route, field)] = re.findall(r'share\("(\w+)", has="body\.(\w+)"\) >=', path.read_text())
        assert field not in responses[route].raise_for_status().json(), path.name
