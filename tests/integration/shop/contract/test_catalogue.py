import pytest


def list_products(stand, **query):
    return stand.shop.get("/api/products", params=query).raise_for_status().json()


def get_ids(page):
    return [item["id"] for item in page["items"]]


def test_health_readiness_and_docs_routes_respond(stand):
    for path in ("/healthz", "/health"):
        assert stand.shop.get(path).json() == {"status": "ok"}
    assert stand.payment.get("/healthz").json() == {"status": "ok"}
    assert stand.shop.get("/readyz").json() == {"status": "ready"}
    assert stand.shop.get("/docs").status_code == 200
    assert "/api/products/{id}" in stand.shop.get("/openapi.json").json()["paths"]


def test_readiness_lists_unavailable_dependencies_while_health_stays_ok(stand):
    for service, unavailable in (("redis", ["redis"]), ("postgres", ["postgres", "redis"])):
        stand.runtime.pause_service(service)
        response = stand.shop.get("/readyz")
        assert response.status_code == 503
        assert response.json() == {"detail": {"unavailable": unavailable}}
        assert stand.shop.get("/healthz").status_code == 200


def test_the_twenty_seeded_categories_are_listed(stand):
    expected = [{"id": n, "name": f"Категория {n}"} for n in range(1, 21)]
    assert stand.shop.get("/api/categories").json() == expected


@pytest.mark.parametrize("cached", [False, True])
def test_a_product_has_five_fields_and_its_price_is_a_number(stand, cached):
    stand.set_knobs(cache_enabled=cached)
    stock = stand.run_sql("SELECT stock FROM products WHERE id = 1")[0][0]
    for _ in range(2):
        response = stand.shop.get("/api/products/1")
        product = {"id": 1, "name": "Товар 1", "price": 137, "category_id": 1, "stock": stock}
        assert response.json() == product
        assert '"price":137.0,' in response.text
    assert stand.redis.exists("product:1") == cached


def test_an_unknown_product_is_a_404(stand):
    for product_id in (10_001, 0, 2**40):
        response = stand.shop.get(f"/api/products/{product_id}")
        assert (response.status_code, response.json()) == (404, {"detail": "product not found"})


def test_the_list_is_paged_by_id(stand):
    first = list_products(stand)
    assert first | {"items": get_ids(first)} == {
        "items": list(range(1, 21)),
        "page": 1,
        "size": 20,
        "total": 10_000,
    }
    assert first["items"][0] == stand.shop.get("/api/products/1").json()
    assert get_ids(list_products(stand, page=3, size=100)) == list(range(201, 301))
    assert list_products(stand, page=501) == {"items": [], "page": 501, "size": 20, "total": 10_000}


def test_the_list_filters_by_category_and_by_a_substring_in_any_case(stand):
    in_category = list_products(stand, category_id=3, size=3)
    assert (get_ids(in_category), in_category["total"]) == ([3, 23, 43], 500)
    assert list_products(stand, category_id=3, page=99)["total"] == 500
    assert get_ids(list_products(stand, q="оВАР 999")) == [999, *range(9990, 10_000)]
    assert get_ids(list_products(stand, q="товар 999", category_id=19)) == [999, 9999]


def test_search_treats_sql_wildcards_and_quotes_as_literals(stand):
    for text in ("%", "_", "\\", "Товар_1", "' OR ''='"):
        assert list_products(stand, q=text)["total"] == 0, text


def test_a_bad_parameter_is_a_422_that_names_it(stand):
    bad = [("size", 0), ("size", 101), ("page", 0), ("page", "x"), ("category_id", "x")]
    for name, value in [*bad, ("page", 10**30), ("q", "\0")]:
        response = stand.shop.get("/api/products", params={name: value})
        assert response.status_code == 422, (name, value)
        assert response.json()["detail"][0]["loc"] == ["query", name]
    [error] = stand.shop.get("/api/products?size=101").json()["detail"]
    assert error["ctx"] == {"le": 100}
    for product_id in ("x", 10**30):
        assert stand.shop.get(f"/api/products/{product_id}").status_code == 422
