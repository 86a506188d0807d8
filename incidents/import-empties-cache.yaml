title:
  en: Each flush of the cache started a stampede
  ru: После каждой очистки кэша читатели разом шли в базу
level: 3
pager:
  en: >
    Every few seconds the whole site stalls, and then recovers by itself. One product is on the front
    page. The database has no connections to spare.
  ru: >
    Каждые несколько секунд весь сайт замирает, а потом сам оживает. На главной странице один товар.
    Лишних соединений у базы нет.
draw: {delay: 1400 to 1600}
setup: {cache_enabled: on}
load:
  readers: {scenario: product, rate: 13, hot_products: 1, hot_share: 1}
  buyers: {scenario: history, rate: 2}
fault: {db_delay_ms: $delay}
inject:
  - fault: cache-flush
causes: [cache-flushed, database-slow]
objective:
  max_changes: 4
  seconds: 10
  serve:
    buyers: {share: 0.85, within: 1}
    readers: {share: 0.9, within: 2.5}
  expect:
    - {en: connections in the pool, ru: соединений в пуле, check: db_pool_max <= 5}
hints:
  - en: The pool fills in waves. Find out which requests hold it, and what happens just before.
    ru: Пул заполняется волнами. Выясни, какие запросы его держат и что происходит прямо перед этим.
  - en: >
      One card misses far more often than its TTL explains, and each miss is a slow read. Compare the
      misses with the commands on the Redis dashboard, and see `stand redis-cli CLIENT LIST`.
    ru: >
      Одна карточка промахивается куда чаще, чем истекает её TTL, и каждый промах даёт медленное
      чтение. Сравни промахи с командами на дашборде Redis и посмотри `stand redis-cli CLIENT LIST`.
  - en: All those readers send the same query. Turn on cache_single_flight.
    ru: Все эти читатели шлют один и тот же запрос. Включи cache_single_flight.
explanation:
  en: >
    A price import deleted every cached card each 5 s, and a read took $delay ms. Until the first
    read returned, every reader of the popular card missed and took a connection, so the pool was
    full for most of each cycle. A longer TTL cannot help a deleted key. With single flight a flush
    costs one read.
  ru: >
    Импорт цен каждые 5 с удалял из кэша все карточки, а чтение занимало $delay мс. Пока не вернётся
    первое чтение, каждый читатель популярной карточки получал промах и брал соединение, и пул был
    занят большую часть цикла. Удалённому ключу долгий TTL не поможет. С single flight очистка стоит
    одного чтения.
cures:
  right: {cache_single_flight: on}
  wrong: {cache_ttl: 3600}
  also: [cache_warmup, cache_stale_on_error]
