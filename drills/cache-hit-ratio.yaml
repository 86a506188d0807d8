title:
  en: The hit ratio of a cache
  ru: Доля попаданий в кэш
story:
  en: >
    Reads of 200 hot products are four times as frequent as reads of the other 9,800 together. The
    cache is enabled, and starts empty. How many reads miss while it fills, and where does the hit
    ratio settle?
  ru: >
    200 горячих товаров читают вчетверо чаще, чем остальные 9800 вместе взятые. Кэш включают, и
    сначала он пуст. Сколько будет промахов, пока он наполняется, и на каком уровне установится доля
    попаданий?
debrief:
  en: >
    Four reads in five go to 200 hot products, and the rest are spread over 9,800 others. Once the
    hot products are cached, all their reads are hits. Another product is a hit only if it was read
    recently. So the ratio settles slightly above 0.8, and the database gets about a fifth of the
    reads.
  ru: >
    Четыре чтения из пяти приходятся на 200 горячих товаров, остальные размазаны по 9800. Когда
    горячие попали в кэш, все их чтения становятся попаданиями, а в длинном хвосте везёт лишь там,
    куда недавно заходили. Доля попаданий устанавливается чуть выше 0,8, и до базы доходит примерно
    пятая часть чтений.
proves: [cache_enabled]
load: {scenario: product, rate: 100}
plot:
  reads per second: rate("product")
  database reads per second: metric_rate("shop_db_statements_total", kind="card")
phases:
  - name: no cache
    seconds: 3
    expect:
      database reads per request: metric("shop_db_statements_total", kind="card") / count("product") ~ 1
  - name: warming
    seconds: 10
    set: {cache_enabled: 1}
    expect:
      # A product misses once, if it is requested at all: n reads of k products touch k(1 - e^(-n/k)).
      misses: >
        metric("shop_cache_requests_total", result="miss")
        ~ 200 * (1 - exp(-0.8 * count() / 200)) + 9800 * (1 - exp(-0.2 * count() / 9800))
  - name: warm
    seconds: 6
    expect:
      hit ratio: metric("shop_cache_requests_total", result="hit") / count("product") ~ 0.8
      database reads that were not misses: >
        metric("shop_db_statements_total", kind="card") - metric("shop_cache_requests_total", result="miss") == 0
