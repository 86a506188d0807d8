from uuid import uuid4

import pytest


@pytest.fixture
def email(stand):
    stand.set_knobs(bcrypt_rounds=4)
    return f"{uuid4().hex}@shop.lab"


def register_user(stand, email, password="password"):
    return stand.shop.post("/api/register", json={"email": email, "password": password})


def log_in(stand, email, password="password"):
    return stand.shop.post("/api/login", json={"email": email, "password": password})


def test_a_seeded_buyer_logs_in_and_gets_a_session_in_redis(stand):
    session = log_in(stand, "user1000@shop.lab").raise_for_status().json()
    assert session == {"token": session["token"], "expires_in": 3600}
    assert len(session["token"]) == 64
    assert 3500 < stand.redis.ttl(f"session:{session['token']}") <= 3600
    cart = stand.shop.get("/api/cart", headers={"Authorization": f"Bearer {session['token']}"})
    assert cart.json() == {"items": [], "total": 0}


@pytest.mark.proves("session_ttl")
def test_session_ttl_sets_how_long_a_login_lasts(stand, email):
    stand.set_knobs(session_ttl=120)
    register_user(stand, email)
    session = log_in(stand, email).json()
    assert session["expires_in"] == 120
    assert 0 < stand.redis.ttl(f"session:{session['token']}") <= 120


def test_an_email_is_trimmed_and_lower_cased_and_registers_once(stand, email):
    created = register_user(stand, f"  {email.upper()} ")
    assert created.status_code == 201
    assert created.json() == {"id": created.json()["id"], "email": email}
    assert created.json()["id"] > 1000
    again = register_user(stand, email)
    assert (again.status_code, again.json()) == (409, {"detail": "email already registered"})
    assert log_in(stand, f" {email.upper()}").status_code == 200


@pytest.mark.parametrize(
    ("character", "length", "status"),
    [
        *(("x", 7, 422), ("x", 8, 201), ("x", 72, 201), ("x", 73, 422)),
        *(("я", 7, 422), ("я", 36, 201), ("я", 37, 422)),
    ],
)
def test_a_password_is_8_characters_to_72_bytes(stand, email, character, length, status):
    password = character * length
    assert register_user(stand, email, password).status_code == status
    assert (log_in(stand, email, password).status_code == 200) == (status == 201)


def test_an_invalid_email_is_a_422_that_names_the_field(stand):
    for email in ("", "nobody", "a@", "@shop.lab", "a b@shop.lab", "a\0@shop.lab", 5, None):
        response = register_user(stand, email)
        assert response.status_code == 422, email
        assert response.json()["detail"][0]["loc"] == ["body", "email"]


def test_a_wrong_password_and_an_unknown_email_get_the_same_401(stand, email):
    register_user(stand, email)
    for response in (log_in(stand, email, "not the one"), log_in(stand, f"x{email}")):
        assert (response.status_code, response.json()) == (401, {"detail": "invalid credentials"})


@pytest.mark.proves("bcrypt_rounds")
def test_login_rehashes_the_password_at_the_new_cost(stand, email):
    def get_password_hash():
        return stand.run_sql("SELECT password_hash FROM users WHERE email = $1", email)[0][0]

    register_user(stand, email)
    assert get_password_hash().startswith("$2b$04$")
    stand.set_knobs(bcrypt_rounds=5)
    log_in(stand, email).raise_for_status()
    assert get_password_hash().startswith("$2b$05$")
    assert log_in(stand, email).status_code == 200


def test_carts_and_orders_need_a_session(stand):
    routes = [
        ("GET", "/api/cart", None),
        ("POST", "/api/cart/items", {"product_id": 1, "qty": 1}),
        ("DELETE", "/api/cart/items/1", None),
        ("POST", "/api/orders", None),
        ("GET", "/api/orders", None),
        ("GET", "/api/orders/1", None),
    ]
    token = stand.log_in_buyer().token
    for method, path, body in routes:
        for header in ("", "Bearer", "Bearer unknown", f"Basic {token}"):
            detail = "invalid or expired token" if "unknown" in header else "bearer token required"
            headers = {"Authorization": header} if header else {}
            response = stand.shop.request(method, path, json=body, headers=headers)
            assert response.status_code == 401, (method, path, header)
            assert response.json() == {"detail": detail}
