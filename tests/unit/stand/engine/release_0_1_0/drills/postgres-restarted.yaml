title:
  en: PostgreSQL crashes and comes back
  ru: PostgreSQL падает и поднимается
story:
  en: >
    The server is killed, and every connection in the pool is dead. Requests fail at once, which is
    kinder than a freeze. After crash recovery the pool throws the dead connections away and opens
    new ones, with no restart of the shop. Every order that was answered as paid is still there.
  ru: >
    Сервер убит, и все соединения в пуле мертвы. Запросы падают сразу, и это лучше зависания. После
    восстановления базы пул выбрасывает мёртвые соединения и открывает новые, перезапускать магазин
    не нужно. Все заказы, на которые он ответил «оплачено», на месте.
proves: [kill]
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 6}
plot:
  successes a second: goodput()
  catalogue errors a second: rate("product", status="failed")
  checkout errors a second: rate(["add", "order"], status="failed")
phases:
  - name: healthy
    seconds: 2
    expect:
      share of requests that succeed: share(status="ok") == 1
  - name: down
    seconds: 3
    do: [{kill: postgres}]
    drain: false
    expect:
      share of catalogue reads refused with 503: share("product", status=503) == 1
      seconds to that answer: percentile(50, "product") < db_pool_timeout / 5
  - name: back
    seconds: 6
    do: [{start: postgres}]
    expect:
      seconds until the last error: otherwise(last(status="failed"), 0) < 5
      share of requests that succeed after 5 s: share(status="ok", sent_since=5) == 1
      paid orders in the database: audit("paid_orders") >= overall(count("order", status=201))
      products whose stock does not add up: audit("stock_unaccounted") == 0
