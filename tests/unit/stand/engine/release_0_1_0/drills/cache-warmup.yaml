title:
  en: Fill the cache before the buyers do
  ru: Наполни кэш раньше покупателей
story:
  en: >
    After a flush the buyers refill the cache, one miss at a time. With warm-up the shop notices
    the empty cache and loads the two hundred hot cards in one query, before most are asked for.
  ru: >
    После очистки кэш наполняют покупатели, промах за промахом. С прогревом магазин сам замечает
    пустой кэш и загружает двести горячих карточек одним запросом раньше, чем их попросят.
proves: [cache_warmup]
setup: {cache_enabled: 1}
load: {scenario: product, rate: 40, hot_share: 1}
plot:
  reads a second: rate("product")
  database reads a second: metric_rate("shop_db_statements_total", kind="card")
phases:
  - name: flushed
    seconds: 4
    do: [flush_redis]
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
    expect:
      cards warmed: metric("shop_cache_warmed_total") == 200
      database reads: metric("shop_db_statements_total", kind="card") < phase("flushed", metric("shop_db_statements_total", kind="card")) / 3
