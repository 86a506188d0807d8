title:
  en: Patterns against a cascade
  ru: Паттерны против каскада
story:
  en: >
    The same slow payment, six times, with a different pattern each time: a deadline, two phases, a
    bulkhead, load shedding, a queue and a longer grace period. Where does each pattern stop the
    cascade, and at what cost?
  ru: >
    Та же медленная оплата шесть раз подряд, каждый раз с другим паттерном: дедлайн, две фазы,
    переборка, сброс нагрузки, очередь и долгая отсрочка остановки. Где каждый паттерн останавливает
    каскад и какой ценой?
debrief:
  en: >
    The same slow payment, six times, with one pattern at a time. Each round lets the cascade go one
    step further than the previous round and stops it there. The earlier it stops, the less damage
    remains. Each pattern has a cost: rejected orders, or a later result.
  ru: >
    Та же медленная оплата шесть раз подряд, каждый раз с одним паттерном. В каждом раунде каскад
    доходит на шаг дальше и там останавливается. Чем раньше он остановлен, тем меньше ущерб, но у
    каждого паттерна своя цена: отклонённые заказы или более поздний результат.
proves: [order_deadline, checkout_mode, bulkhead_orders, shed_max_in_flight, shutdown_grace]
setup: {delay_ms: 4000, db_pool_timeout: 2}
load:
  buyers: {scenario: checkout, rate: 4, retries: 1, retry_pause: 0.5}
  readers: {scenario: product, rate: 8, retries: 2, retry_pause: 0.5}
plot:
  waiting for the pool: peak("shop_db_pool_waiting")
  catalogue errors per second: rate("product", status="failed")
  failed orders per second: rate("order", status="failed")
phases:
  - name: deadline
    seconds: 4
    set: {order_deadline: 0.3, deadline_propagation: on}
    expect:
      seconds per order: percentile(50, "order") < 1
      share of catalogue reads that succeed: &catalogue share("product", status="ok") == 1
  - name: two phases
    seconds: 4
    set: {order_deadline: 0, deadline_propagation: off, checkout_mode: two_phase}
    ask: [share of catalogue reads that succeed]
    expect:
      seconds per order, which is unchanged: percentile(50, "order", status=201) > 3
      mean queue for the pool: mean("shop_db_pool_waiting") < 3
      share of catalogue reads that succeed: *catalogue
  - name: bulkhead
    seconds: 4
    set: {checkout_mode: in_transaction, bulkhead_orders: 3}
    expect:
      peak connections that orders hold: peak("shop_bulkhead_in_use") == bulkhead_orders
      orders rejected: count("order", detail="bulkhead full") > 0
      share of catalogue reads that succeed: *catalogue
  - name: shedding
    seconds: 4
    set: {bulkhead_orders: 0, shed_max_in_flight: 10}
    expect:
      catalogue reads that clients repeat: count("product", attempt=2) > 0
      longest queue for the pool, despite the retries: peak("shop_db_pool_waiting") <= shed_max_in_flight
  - name: queue
    seconds: 7
    set:
      shed_max_in_flight: 0
      checkout_mode: queue
      queue_workers: 30
      breaker_enabled: on
      breaker_min_calls: 3
      breaker_slow_ms: 2500
      breaker_open_seconds: 1
    drain: false
    ask: [share of orders accepted]
    expect:
      share of orders accepted: share("order", status=202) == 1
  - name: backlog
    seconds: 20
    load: none
    do: [{at: 1, set: {delay_ms: 50}}]
    until: audit("pending_orders") == 0
    expect:
      times that the worker's breaker opened meanwhile: overall(metric("shop_breaker_opened_total", job="worker")) >= 1
  - name: longer grace
    seconds: 7
    set: {delay_ms: 4000, checkout_mode: in_transaction, breaker_enabled: off, shutdown_grace: 10}
    load: {scenario: checkout, rate: 4, visits: 3}
    do: [{at: 2, bounce: shop}]
    ask: [charges left without an order]
    expect:
      orders in flight that finished: count("order", status=201, since=2) == 3
      charges left without an order: audit("money_without_order") == 0
