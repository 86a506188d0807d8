title:
  en: A cascade, link by link
  ru: Каскад, звено за звеном
story:
  en: >
    Payment slows to four seconds and returns no error. Orders keep their connections, so the pool
    drains; the catalogue waits in the same line and fails; clients repeat what failed; the breaker
    notices last. Then a routine deploy meets a payment that outlasts its grace, and a buyer pays
    for an order that does not exist. Every part did what it was built to do.
  ru: >
    Оплата замедлилась до четырёх секунд, но ошибок не возвращает. Заказы держат соединения, и пул
    пустеет; каталог стоит в той же очереди и падает; клиенты повторяют неудачные запросы; breaker
    замечает беду последним. Тут обычная выкладка застаёт платёж, который не успевает завершиться,
    и покупатель платит за заказ, которого нет. При этом каждая деталь сработала как задумано.
proves: [delay_ms, breaker_enabled, bounce]
sample_seconds: 0.25
setup:
  db_pool_timeout: 2
  breaker_enabled: on
  breaker_slow_ms: 2500
  breaker_open_seconds: 1
  shutdown_grace: 0.5
load:
  buyers: {scenario: checkout, rate: 4, retries: 1, retry_pause: 0.5}
  readers: {scenario: product, rate: 8, retries: 2, retry_pause: 0.5}
plot:
  requests:
    waiting for the pool: peak("shop_db_pool_waiting")
  a second:
    catalogue errors: rate("product", status="failed")
    client retries: rate() - rate(attempt=1)
    circuit open: rate("order", detail="circuit open")
timeline:
  payment slows down: first_sent("order", status=201, slower_than=3)
  the pool is drained: crossed("shop_db_pool_waiting", above=3, since=4)
  the catalogue fails: first("product", status=503)
  clients retry: first_sent("product", attempt=2)
  the breaker opens: first("order", detail="circuit open")
  the restart cuts an order off: first("order", status="none", slower_than=0.5)
phases:
  - name: healthy
    seconds: 4
    expect:
      share of requests that succeed: share(status="ok") == 1
  - name: slow payment
    seconds: 18
    set: {delay_ms: 4000}
    drain: false
    until: count("order", detail="circuit open") > 0
    expect:
      second at which the pool has a line, after the first slow order: >
        first_sent("order", status=201, slower_than=3)
        < crossed("shop_db_pool_waiting", above=3, since=0.5)
        < first("product", status=503)
      second at which clients retry, after the catalogue fails and before the breaker opens: >
        first("product", status=503) < first_sent("product", attempt=2) < first("order", detail="circuit open")
      requests for one catalogue view: count("product") / count("product", attempt=1) > 1.1
      errors from payment itself: metric("shop_payment_requests_total", result="error|timeout") == 0
  - name: deploy
    seconds: 7
    do: [{at: 1.5, bounce: shop}]
    expect:
      orders cut off in flight: count("order", status="none", slower_than=shutdown_grace) >= 1
      charges left without an order: audit("money_without_order") >= 1
