title:
  en: A TTL with and without jitter
  ru: TTL с джиттером и без него
story:
  en: >
    Warm-up writes all hot cards at the same moment, with a TTL of six seconds. Then each TTL is
    made longer or shorter at random. How high is the peak of database reads?
  ru: >
    Прогрев записывает все горячие карточки одновременно, с TTL в шесть секунд. Затем каждый TTL
    случайно удлиняют или укорачивают. Какой высоты будет пик чтений из базы?
debrief:
  en: >
    Warm-up writes every hot card at the same moment, so six seconds later they all expire and the
    database gets a spike of reads. When each TTL is made longer or shorter at random, the same
    misses are spread over time.
  ru: >
    Прогрев записывает все горячие карточки в один момент, через шесть секунд они разом истекают, и
    база получает всплеск чтений. Если случайно удлинять или укорачивать каждый TTL, те же промахи
    распределяются по времени.
proves: [cache_ttl_jitter]
setup: {cache_enabled: 1, cache_warmup: 1, cache_ttl: 6}
load: {scenario: product, rate: 60, hot_products: 40, hot_share: 1}
plot:
  database reads per second: metric_rate("shop_db_statements_total", kind="card")
phases:
  - name: one TTL for all
    seconds: 9
    do: [flush_redis]
    ask: ["most database reads in two seconds, of 40 cards"]
    expect:
      most database reads in two seconds, of 40 cards: metric_busiest(2, "shop_db_statements_total", kind="card", since=2) > 28
  - name: spread
    seconds: 9
    set: {cache_ttl_jitter: 0.9}
    do: [flush_redis]
    ask: ["most database reads in two seconds, of 40 cards"]
    expect:
      most database reads in two seconds, of 40 cards: 0 < metric_busiest(2, "shop_db_statements_total", kind="card", since=2) < 28
