title: {en: A cache stampede, ru: Лавина промахов кэша}
story:
  en: 30 readers request two uncached cards from a slow database. Then a price changes.
  ru: 30 читателей запрашивают у медленной базы две карточки, которых нет в кэше. Затем меняется цена.
setup: {cache_enabled: 1, cache_single_flight: 1, db_delay_ms: 1500}
phases:
  - name: an empty cache
    seconds: 1
    load: {scenario: product, herd: 30, hot_products: 2, hot_share: 1, timeout: 15}
    expect:
      database reads: metric("shop_db_statements_total", kind="card") == 2
      share of cards served: share("product", status=200) == 1
      different cards that the readers got: distinct("body.id", "product") == 2
  - name: a new price
    seconds: 1
    do: [{price: {product_id: 1, price: 777}}, drop_cards]
    load: {scenario: product, herd: 10, hot_products: 1, hot_share: 1, timeout: 15}
    expect:
      database reads: metric("shop_db_statements_total", kind="card") == 1
      share of cards with the new price: share("product", has="body.price", equals=777) == 1
