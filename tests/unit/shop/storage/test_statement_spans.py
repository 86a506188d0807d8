import pytest

from shop.storage.connection import get_statement_span_template
from shop.storage.orders import INSERT_ORDER


@pytest.mark.parametrize(
    ("statement", "name"),
    [(INSERT_ORDER, "INSERT"), ("UPDATE t SET n = (SELECT 1)", "UPDATE"), ("select 1", "select")],
    ids=["with a CTE", "with a subquery", "in lower case"],
)
def test_a_statements_span_is_named_after_its_verb(statement, name):
    assert get_statement_span_template(statement).name == name
