title:
  en: Cache warm-up
  ru: Прогрев кэша
story:
  en: >
    Buyers read 200 hot products, and Redis is flushed. Then warm-up is enabled, and Redis is
    flushed again. How many reads reach the database each time?
  ru: >
    Покупатели читают 200 горячих товаров, и Redis очищают. Затем включают прогрев и очищают Redis
    ещё раз. Сколько чтений доходит до базы в каждом случае?
debrief:
  en: >
    After a flush, requests refill the cache one miss at a time. With warm-up, the shop detects the
    empty cache and loads the 200 hot cards in one query, before most of them are requested.
  ru: >
    После очистки кэш наполняют покупатели, промах за промахом. С прогревом магазин сам замечает
    пустой кэш и загружает двести горячих карточек одним запросом раньше, чем их попросят.
proves: [cache_warmup]
setup: {cache_enabled: 1}
load: {scenario: product, rate: 40, hot_share: 1}
plot:
  reads per second: rate("product")
  database reads per second: metric_rate("shop_db_statements_total", kind="card")
phases:
  - name: flushed
    seconds: 4
    do: [flush_redis]
    ask: [database reads]
    expect:
      # n reads of k products touch k(1 - e^(-n/k)) of them.
      database reads: metric("shop_db_statements_total", kind="card") > 0.8 * 200 * (1 - exp(-count() / 200))
  - name: warm-up is switched on
    seconds: 5
    set: {cache_warmup: 1}
    until: overall(metric("shop_cache_warmed_total")) >= 200
  - name: flushed again
    seconds: 4
    do: [{at: 0.5, flush_redis: true}]
    ask: [database reads]
    expect:
      cards warmed: metric("shop_cache_warmed_total") == 200
      database reads: metric("shop_db_statements_total", kind="card") < phase("flushed", metric("shop_db_statements_total", kind="card")) / 3
