"""The state of the merchant's account and of the provider's network. It survives a recreation."""

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from payment.errors import InvalidApiKeyError
from servicekit.http.auth import compare_secrets
from servicekit.provider import INITIAL_API_KEY, ApiKeyText, Endpoint

SCHEMA = "CREATE TABLE IF NOT EXISTS account (id INTEGER PRIMARY KEY CHECK (id = 1), state TEXT)"


class ApiKey(BaseModel):
    key: ApiKeyText
    created_at: AwareDatetime
    revoked_at: AwareDatetime | None = None


class AccountState(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    api_keys: tuple[ApiKey, ...] = Field(
        default=(ApiKey(key=INITIAL_API_KEY, created_at=datetime(2025, 1, 15, 9, tzinfo=UTC)),),
        min_length=1,
        max_length=16,
    )
    # See edge.py for these two.
    idle_timeout_seconds: float | None = Field(default=None, gt=0)
    unreachable_endpoint: Endpoint | None = None


class Account:
    def __init__(self, path: Path) -> None:
        """`path` is the ledger's file, so that `stand down --wipe` deletes both."""
        self._connection = sqlite3.connect(path, isolation_level=None)
        self._connection.execute(SCHEMA)
        row = self._connection.execute("SELECT state FROM account").fetchone()
        self.state = AccountState.model_validate_json(row[0]) if row else AccountState()

    def replace_state(self, state: AccountState) -> None:
        self._connection.execute("REPLACE INTO account VALUES (1, ?)", (state.model_dump_json(),))
        self.state = state

    def check_api_key(self, api_key: str | None) -> None:
        """A request without a key, such as a lesson's curl, counts as one with the initial key."""
        actual_key = api_key or INITIAL_API_KEY
        for entry in self.state.api_keys:
            if entry.revoked_at is None and compare_secrets(actual_key, entry.key):
                return
        raise InvalidApiKeyError
