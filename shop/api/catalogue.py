"""Categories, the product list and the product card."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from servicekit.http.responses import JSONResponse
from shop.api import schemas
from shop.api.admission import AdmissionControl
from shop.api.input_types import NO_NUL_PATTERN, BigInt
from shop.catalogue.product_cards import ProductCards
from shop.storage.products import ProductRepository


def create_catalogue_router(
    admission: AdmissionControl, products: ProductRepository, cards: ProductCards
) -> APIRouter:
    router = admission.create_router("catalogue", priority="catalogue")

    @router.get("/products/{id}", response_model=schemas.ProductCard)
    async def get_product(id: BigInt) -> Response:
        return JSONResponse(await cards.get_card(id))

    @router.get("/products", response_model=schemas.ProductPage)
    async def list_products(
        category_id: BigInt | None = None,
        q: Annotated[str, Query(max_length=1000, pattern=NO_NUL_PATTERN)] = "",
        page: Annotated[int, Query(ge=1, le=10**15)] = 1,
        size: Annotated[int, Query(ge=1, le=100)] = 20,
    ) -> Response:
        items, total = await products.search_products(category_id, q, page, size)
        return JSONResponse({"items": items, "page": page, "size": size, "total": total})

    @router.get("/categories", response_model=list[schemas.Category])
    async def list_categories() -> Response:
        return JSONResponse(await products.list_categories())

    return router
