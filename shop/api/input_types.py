"""Input types that several routes share. Their bounds are the limits of PostgreSQL's types."""

from typing import Annotated

from pydantic import Field

BIGINT_LIMIT = 2**63
BigInt = Annotated[int, Field(gt=-BIGINT_LIMIT, lt=BIGINT_LIMIT)]
NO_NUL_PATTERN = r"^[^\x00]*$"
