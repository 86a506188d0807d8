title:
  en: PostgreSQL crashes and comes back
  ru: PostgreSQL падает и поднимается
story:
  en: >
    PostgreSQL is killed under load, and then started again. The shop is not restarted. Does it
    recover by itself, and is the stock still correct?
  ru: >
    PostgreSQL убивают под нагрузкой, а потом запускают снова. Магазин не перезапускают.
    Восстановится ли он сам и сойдутся ли остатки на складе?
debrief:
  en: >
    The server is killed, and every connection in the pool is dead. Requests fail with `database
    unavailable` when their connection attempt fails; in `postgres-paused` they wait for the pool's
    timeout. After crash recovery the pool discards the dead connections and opens new ones, with no
    restart of the shop. Every order that was reported as paid is still there.
  ru: >
    Сервер убит, и все соединения в пуле мертвы. Запросы получают `database unavailable`, как только
    не удаётся подключиться, а в `postgres-paused` они ждут таймаута пула. После
    восстановления базы пул выбрасывает мёртвые соединения и открывает новые, перезапускать магазин
    не нужно. Все заказы, на которые он ответил «оплачено», на месте.
proves: [kill]
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 6}
plot:
  successes per second: goodput()
  catalogue errors per second: rate("product", status="failed")
  checkout errors per second: rate(["add", "order"], status="failed")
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
      share of catalogue reads rejected with 503: share("product", status=503) == 1
      share of them that name the cause: share("product", detail="database unavailable") == 1
  - name: back
    seconds: 6
    do: [{start: postgres}]
    ask: [share of requests that succeed after 5 s, products whose stock does not add up]
    expect:
      seconds until the last error: otherwise(last(status="failed"), 0) < 5
      share of requests that succeed after 5 s: share(status="ok", sent_since=5) == 1
      paid orders in the database: audit("paid_orders") >= overall(count("order", status=201))
      products whose stock does not add up: audit("stock_unaccounted") == 0
