"""What the payment provider and its clients agree on: the API key and the two endpoints."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

API_KEY_HEADER = "X-Api-Key"
INITIAL_API_KEY = "key-5f0c1a7e93b2"  # no secret: the stub moves no real money

ApiKeyText = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{8,64}$")]
Endpoint = Literal["primary", "standby"]
ENDPOINT_PREFIXES: dict[Endpoint, str] = {"primary": "", "standby": "/standby"}
# Shorter than the keep-alive of the stand's servers, so that they never close a connection first.
MAX_KEEP_ALIVE_SECONDS = 60


class ProviderSettings(BaseModel):
    """How the shop and its worker connect to the provider."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    api_key: ApiKeyText = INITIAL_API_KEY
    endpoint: Endpoint = "primary"
    # A connection that has been idle for longer is closed, and not used again.
    keep_alive_seconds: float = Field(default=15, ge=0, le=MAX_KEEP_ALIVE_SECONDS)
