"""The audit of orders against the payment ledger, and the jobs that ran out of attempts."""

from typing import TYPE_CHECKING, Any

from stand.errors import StandError
from stand.i18n import N_, _

if TYPE_CHECKING:
    from stand.client import StandClient

AUDIT_TIMEOUT_SECONDS = 120
DEAD_LETTERS_PATH = "/admin/lab/dead-letters"
TOTAL_TITLES = {"paid_orders": N_("paid orders"), "net_charges": N_("net charges")}
PROBLEM_TITLES = {
    "duplicate_charges": N_("duplicate charges"),
    "money_without_order": N_("money without an order"),
    "orders_without_money": N_("orders without money"),
    "pending_orders": N_("orders still pending"),
    "stock_unaccounted": N_("stock unaccounted for"),
}


async def read_audit(client: "StandClient", after_order: int = 0) -> dict[str, Any]:
    path = f"/admin/lab/audit?after_order={after_order}"
    return dict(await client.request_json("shop", "GET", path, timeout=AUDIT_TIMEOUT_SECONDS))


def format_audit_rows(audit: dict[str, Any]) -> list[tuple[str, int, str, str]]:
    """The title, count, amount and examples of each figure."""
    rows = []
    for name, title in (TOTAL_TITLES | PROBLEM_TITLES).items():
        figure, is_stock = audit[name], name == "stock_unaccounted"
        amount = f"{figure['amount']:.2f}"
        if is_stock:
            amount = _("{amount:.0f} units", amount=figure["amount"])
        ids = ", ".join(map(str, figure["examples"])) if name in PROBLEM_TITLES else ""
        template = N_("e.g. product {ids}") if is_stock else N_("e.g. order {ids}")
        rows.append((_(title), figure["count"], amount, _(template, ids=ids) if ids else ""))
    return rows


def format_audit_verdict(audit: dict[str, Any]) -> str:
    return _("The books balance.") if audit["balanced"] else _("The books do not balance.")


async def read_dead_letters(client: "StandClient") -> list[dict[str, Any]]:
    return list(await client.request_json("shop", "GET", DEAD_LETTERS_PATH))


async def requeue_dead_letters(client: "StandClient", ids: list[int] | None = None) -> int:
    """All of them without `ids`. Returns their number."""
    if ids and (unknown := set(ids) - {job["id"] for job in await read_dead_letters(client)}):
        raise StandError(
            _("no dead letter has the id {unknown}; see `stand dead-letters`", unknown=min(unknown))
        )
    path = f"{DEAD_LETTERS_PATH}/replay"
    return int((await client.request_json("shop", "POST", path, {"ids": ids or None}))["replayed"])
