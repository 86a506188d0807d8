title:
  en: A cascading failure, step by step
  ru: Каскадный отказ по шагам
story:
  en: >
    Payment slows to four seconds. Orders and the catalogue share a pool, clients retry, and the
    breaker counts slow calls. Then a routine deploy restarts the shop with a short grace period.
    Which components fail, and in what order?
  ru: >
    Оплата замедляется до четырёх секунд. Пул у заказов и каталога общий, клиенты повторяют запросы,
    выключатель учитывает медленные вызовы. Затем обычный деплой перезапускает магазин с короткой
    отсрочкой. Какие компоненты откажут и в каком порядке?
debrief:
  en: >
    Payment slows to four seconds and returns no error. Orders keep their connections, so the pool
    is exhausted. The catalogue waits for the same pool and fails, clients retry, and the breaker
    opens last. Then a routine deploy interrupts a payment that is longer than the grace period, and
    a buyer pays for an order that does not exist. Every component worked as designed.
  ru: >
    Оплата замедлилась до четырёх секунд, но ошибок не возвращает. Заказы держат соединения, и пул
    исчерпан. Каталог ждёт тот же пул и отказывает, клиенты повторяют запросы, выключатель
    размыкается последним. Затем обычный деплой прерывает платёж, который не успевает завершиться, и
    покупатель платит за заказ, которого нет. При этом каждый компонент сработал как задумано.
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
  per second:
    catalogue errors: rate("product", status="failed")
    client retries: rate() - rate(attempt=1)
    circuit open: rate("order", detail="circuit open")
timeline:
  payment slows down: first_sent("order", status=201, slower_than=3)
  the pool is exhausted: crossed("shop_db_pool_waiting", above=3, since=4)
  the catalogue fails: first("product", status=503)
  clients retry: first_sent("product", attempt=2)
  the breaker opens: first("order", detail="circuit open")
  the restart interrupts an order: first("order", status="none", slower_than=0.5)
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
    ask: [errors from payment itself]
    expect:
      second at which the pool has a queue, after the first slow order: >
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
      orders interrupted by the restart: count("order", status="none", slower_than=shutdown_grace) >= 1
      charges left without an order: audit("money_without_order") >= 1
