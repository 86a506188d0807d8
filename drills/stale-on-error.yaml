title:
  en: The cache without its database
  ru: Кэш без базы
story:
  en: >
    PostgreSQL is killed, and the cached cards expire. Then the shop is allowed to serve an expired
    card after an error. The product list is not cached. Which requests succeed?
  ru: >
    PostgreSQL падает, и карточки в кэше истекают. Затем магазину разрешают при ошибке отдавать
    истёкшую карточку. Список товаров не кэшируется. Какие запросы будут успешны?
debrief:
  en: >
    PostgreSQL is killed, the cached cards expire, and the catalogue fails. With stale on error, the
    shop serves the last copy that it read, marked as stale. The product list has no such copy and
    still fails.
  ru: >
    PostgreSQL падает, карточки в кэше истекают, и каталога больше нет. Если разрешить деградацию,
    магазин отдаёт последнюю известную копию с пометкой, что она устарела. У списка товаров такой
    копии нет, и он по-прежнему не работает.
proves: [cache_stale_on_error]
setup: {cache_enabled: 1, cache_ttl: 1, cache_stale_on_error: 1}
load:
  cards: {scenario: product, rate: 15, hot_products: 2, hot_share: 1}
  lists: {scenario: list, rate: 2}
plot:
  cards served per second: goodput("product")
  of them stale: rate("product", has="body.stale")
phases:
  - name: healthy
    seconds: 2
    expect:
      share of cards served: share("product", status=200) == 1
  - name: no database
    seconds: 4
    set: {cache_stale_on_error: 0}
    do: [{kill: postgres}]
    ask: [share of cards that fail once expired]
    expect:
      share of cards that fail once expired: share("product", status=503, sent_since=2) == 1
  - name: degraded
    seconds: 3
    set: {cache_stale_on_error: 1}
    ask: [share of lists that fail]
    expect:
      share of cards served as stale: share("product", status=200, has="body.stale") == 1
      mean age of a card, seconds: >
        metric("shop_cache_stale_age_seconds_sum") / metric("shop_cache_stale_age_seconds_count") > 4 * cache_ttl
      share of lists that fail: share("list", status=503) == 1
  - name: the database returns
    seconds: 2
    do: [{start: postgres}]
    expect:
      share of cards that are stale: share("product", has="body.stale") < 0.5
