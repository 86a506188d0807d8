title:
  en: A cache is flushed under load
  ru: Кэш очищают под нагрузкой
story:
  en: >
    Buyers read a set of 100 hot products through a warm cache, at a steady rate. Then Redis is
    flushed. How much of the load reaches the database?
  ru: >
    Покупатели с постоянной частотой читают 100 горячих товаров через прогретый кэш. Затем Redis
    очищают. Какая часть нагрузки дойдёт до базы?
debrief:
  en: >
    With a warm cache the database is idle, which hides how much load the cache absorbs. Then Redis
    is flushed. Every hot product misses once more, nearly all of them in the first seconds, and for
    a moment the database gets most of the traffic.
  ru: >
    За прогретым кэшем база простаивает, и легко забыть, от чего её берегут. Потом Redis очищают.
    Каждый горячий товар снова даёт промах, почти все в первые секунды, и на мгновение база
    принимает большую часть трафика.
proves: [flush_redis, cache_enabled]
# Single flight keeps two readers who miss together from counting as two reads.
setup: {cache_enabled: 1, cache_single_flight: 1}
load: {scenario: product, rate: 100, hot_products: 100, hot_share: 1}
plot:
  reads per second: rate("product")
  database reads per second: metric_rate("shop_db_statements_total", kind="card")
phases:
  - name: warming
    seconds: 6
  - name: warm
    seconds: 3
    expect:
      hit ratio: metric("shop_cache_requests_total", result="hit") / count("product") ~ 1
  - name: flushed
    seconds: 1
    do: [flush_redis]
    expect:
      # n reads of k products touch k(1 - e^(-n/k)) of them.
      database reads in the first second: metric("shop_db_statements_total", kind="card") > 0.8 * 100 * (1 - exp(-count() / 100))
  - name: refilling
    seconds: 6
    expect:
      database reads since the flush: >
        metric("shop_db_statements_total", kind="card")
        + phase("flushed", metric("shop_db_statements_total", kind="card")) ~ 100
      database reads per second at the end: metric_rate("shop_db_statements_total", kind="card", since=-2) < 5
