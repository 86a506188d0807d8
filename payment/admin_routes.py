"""Totals of the ledger and the merchant's account, for drills and for students."""

from typing import Annotated

from fastapi import APIRouter, Body, Path

from payment.account import Account, AccountState, ApiKey
from payment.ledger import Ledger
from payment.routes import DATABASE_PATTERN, ID_LIMITS
from servicekit.telemetry.request_log import omit_log_line


def add_ledger_routes(admin_router: APIRouter, ledger: Ledger) -> None:
    @admin_router.put("/ledger/database", status_code=204)
    async def set_current_database(
        database: Annotated[str, Body(embed=True, min_length=1, pattern=DATABASE_PATTERN)],
    ) -> None:
        """The shop names its database, so that the totals leave out those of a wiped one."""
        ledger.set_current_database(database)

    @admin_router.get("/ledger")
    async def count_all_charges() -> dict[str, int]:
        return ledger.count_charges()

    @admin_router.get("/ledger/{order_id}")
    async def count_order_charges(order_id: Annotated[int, Path(**ID_LIMITS)]) -> dict[str, int]:
        counts = ledger.count_charges(order_id)
        return {"charges": counts["charges"], "refunds": counts["refunds"]}


def add_account_routes(admin_router: APIRouter, account: Account) -> None:
    @admin_router.get("/api-keys")
    async def list_api_keys() -> tuple[ApiKey, ...]:
        """The merchant's keys, oldest first, as a provider's dashboard shows them."""
        return account.state.api_keys

    @admin_router.patch("/lab/account", status_code=204)
    async def change_account(changes: AccountState) -> None:
        """Replace the fields that are given. No route returns the state of the network."""
        omit_log_line()
        given = {field: getattr(changes, field) for field in changes.model_fields_set}
        account.replace_state(account.state.model_copy(update=given))

    @admin_router.delete("/lab/account", status_code=204)
    async def reset_account() -> None:
        omit_log_line()
        account.replace_state(AccountState())
