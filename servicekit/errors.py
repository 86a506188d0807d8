"""The base of every expected error."""

import math
from typing import Any


class ServiceError(Exception):
    """An HTTP error with `status`, `detail` and an optional `Retry-After`.

    A subclass sets `status` and `detail`. Keyword arguments become keys of the response body.
    """

    status = 503
    detail = "unavailable"

    def __init__(self, *, retry_after: float | None = None, **body: Any) -> None:
        super().__init__(self.detail)
        self.retry_after = retry_after
        self.body = {"detail": self.detail, **body}

    @property
    def headers(self) -> dict[str, str]:
        if self.retry_after is None:
            return {}
        return {"Retry-After": str(max(1, math.ceil(self.retry_after)))}
