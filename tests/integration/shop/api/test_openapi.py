"""The routes return ready responses, so only this test keeps /docs true."""

from uuid import uuid4

from pydantic import TypeAdapter

from shop.api import schemas


def test_each_response_has_exactly_the_fields_of_its_documented_model(stand):
    stand.set_knobs(bcrypt_rounds=4)
    buyer, account = stand.log_in_buyer(), {"email": f"{uuid4()}@shop.lab", "password": "password"}
    cases = [
        ("/api/register", buyer.post("/api/register", json=account), schemas.User),
        ("/api/login", buyer.post("/api/login", json=account), schemas.Session),
        ("/api/categories", buyer.get("/api/categories"), list[schemas.Category]),
        ("/api/products", buyer.get("/api/products"), schemas.ProductPage),
        ("/api/products/{id}", buyer.get("/api/products/1"), schemas.ProductCard),
        ("/api/cart/items", buyer.add_item(), schemas.Cart),
        ("/api/cart", buyer.get("/api/cart"), schemas.Cart),
        ("/api/orders", buyer.post("/api/orders"), schemas.PlacedOrder),
        ("/api/orders", buyer.get("/api/orders"), list[schemas.StoredOrder]),
        ("/api/orders/{id}", buyer.get("/api/orders/1"), schemas.StoredOrder),
    ]
    paths = stand.shop.get("/openapi.json").json()["paths"]
    for path, response, model in cases:
        TypeAdapter(model).validate_json(response.content, strict=True, extra="forbid")
        documented = paths[path][response.request.method.lower()]["responses"]
        schema = documented[str(response.status_code)]["content"]["application/json"]["schema"]
        [item_model] = getattr(model, "__args__", [model])
        assert schema.get("items", schema)["$ref"].endswith(f"/{item_model.__name__}")


def test_exactly_the_cart_and_order_routes_require_a_session(stand):
    document = stand.shop.get("/openapi.json").json()
    assert document["components"]["securitySchemes"]["session"]["scheme"] == "bearer"
    for path, operations in document["paths"].items():
        for operation in operations.values():
            requires_session = {"session": []} in operation.get("security", [])
            assert requires_session == path.startswith(("/api/cart", "/api/orders")), path
