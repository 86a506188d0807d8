"""JSON responses, and errors in the shape `{"detail": ...}`."""

import json
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from servicekit.errors import ServiceError
from servicekit.telemetry.request_context import bind_log_fields

BODY_ERROR_CAUSES: dict[type, str] = {
    RecursionError: "it is nested too deeply",
    UnicodeDecodeError: "it is not UTF-8",
    ValueError: "a number has too many digits",
}
# Without `input`: it may be a password, or a value that JSON cannot represent.
VALIDATION_ERROR_KEYS = ("type", "loc", "msg", "ctx")

_encoder = msgspec.json.Encoder(decimal_format=float)  # money is a Decimal until this point


def to_json(content: Any) -> bytes:
    return _encoder.encode(content)


class JSONResponse(Response):
    """A route that returns it skips FastAPI's validation and encoding of the response."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return content if isinstance(content, bytes) else to_json(content)


async def _handle_service_error(_: Request, error: ServiceError) -> Response:
    bind_log_fields(error=error.detail)
    return JSONResponse(error.body, error.status, error.headers)


async def _handle_http_error(_: Request, error: HTTPException) -> Response:
    detail = error.detail
    if error.status_code == 400 and error.__cause__:  # FastAPI's own text does not name the cause
        cause = BODY_ERROR_CAUSES.get(type(error.__cause__), "it is cut short")
        detail = f"cannot read the body as JSON: {cause}"
    bind_log_fields(error=detail)
    return JSONResponse({"detail": detail}, error.status_code, error.headers)


async def _handle_validation_error(_: Request, error: RequestValidationError) -> Response:
    errors = [
        {key: item[key] for key in VALIDATION_ERROR_KEYS if key in item} for item in error.errors()
    ]
    bind_log_fields(error="invalid input")
    body = jsonable_encoder({"detail": errors}, custom_encoder={Exception: str})
    # The standard encoder escapes a lone surrogate in a client's key, which UTF-8 cannot hold.
    return JSONResponse(json.dumps(body).encode(), 422)


def register_error_handlers(app: FastAPI) -> None:
    app.exception_handler(ServiceError)(_handle_service_error)
    app.exception_handler(HTTPException)(_handle_http_error)
    app.exception_handler(RequestValidationError)(_handle_validation_error)
