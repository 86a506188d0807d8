"""Registration and login."""

import re
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.responses import JSONResponse
from servicekit.telemetry.request_context import bind_log_fields
from shop.api import schemas
from shop.api.admission import AdmissionControl
from shop.api.input_types import NO_NUL_PATTERN
from shop.knobs import ShopKnobs
from shop.storage.sessions import SessionRepository
from shop.storage.users import MAX_PASSWORD_BYTES, UserRepository

Email = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, max_length=254, pattern=NO_NUL_PATTERN),
]
_LABEL = r"[^@\s\x00-\x1f.]+"
_EMAIL_PATTERN = re.compile(rf"{_LABEL}(\.{_LABEL})*@{_LABEL}(\.{_LABEL})+")


def _validate_email(email: str) -> str:
    # Not email-validator: it rejects reserved domains, which a lab uses.
    if not _EMAIL_PATTERN.fullmatch(email):
        raise ValueError("email must look like name@example.lab")
    return email


def _validate_password_size(password: str) -> str:
    if (size := len(password.encode())) > MAX_PASSWORD_BYTES:
        raise ValueError(f"password must be at most {MAX_PASSWORD_BYTES} bytes, got {size}")
    return password


class Registration(BaseModel):
    email: Annotated[Email, AfterValidator(_validate_email)]
    password: Annotated[str, Field(min_length=8), AfterValidator(_validate_password_size)]


class Login(BaseModel):
    email: Email
    password: Annotated[str, Field(max_length=1000)]


def create_account_router(
    admission: AdmissionControl,
    knobs: LiveKnobs[ShopKnobs],
    users: UserRepository,
    sessions: SessionRepository,
) -> APIRouter:
    router = admission.create_router("accounts", priority="cart")

    @router.post("/register", status_code=201, response_model=schemas.User)
    async def register_user(body: Registration) -> Response:
        rounds = knobs.request_snapshot.bcrypt_rounds
        user_id = await users.create_user(body.email, body.password.encode(), rounds)
        bind_log_fields(user_id=user_id)
        return JSONResponse({"id": user_id, "email": body.email}, 201)

    @router.post("/login", response_model=schemas.Session)
    async def log_in(body: Login) -> Response:
        rounds, ttl = knobs.request_snapshot.bcrypt_rounds, knobs.request_snapshot.session_ttl
        user_id = await users.authenticate_user(body.email, body.password.encode(), rounds)
        bind_log_fields(user_id=user_id)
        [token] = await sessions.create_sessions([user_id], ttl)
        return JSONResponse({"token": token, "expires_in": ttl})

    return router
