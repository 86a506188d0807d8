title:
  en: A queue must be able to say no
  ru: Очередь должна уметь отказывать
story:
  en: >
    Orders arrive twice as fast as the worker pays for them. An unbounded queue accepts them all, and
    each waits longer than the last. A bounded one pushes back at the door: it refuses, or makes the
    buyer wait, or refuses a share that grows as it fills. Whatever it has accepted is paid.
  ru: >
    Заказы приходят вдвое быстрее, чем обработчик их оплачивает. Очередь без предела принимает все, и
    каждый ждёт дольше предыдущего. Ограниченная сопротивляется на входе: отказывает, или заставляет
    покупателя ждать, или отказывает тем чаще, чем она полнее. Всё, что она приняла, будет оплачено.
proves: [queue_max]
setup: {checkout_mode: queue, delay_ms: 1000}
load: {scenario: checkout, rate: 8}
plot:
  Queue:
    jobs: gauge("shop_queue_depth", kind="pay")
    age of the oldest, seconds: gauge("shop_queue_oldest_age_seconds", kind="pay")
  Orders a second:
    accepted: rate("order", status=202)
    refused: rate("order", status=503)
phases:
  - name: unbounded
    seconds: 6
    expect:
      share of orders accepted: share("order", status=202) == 1
      jobs in the queue at the most: peak("shop_queue_depth", kind="pay") > 15
      seconds that the oldest has waited: >
        peak("shop_queue_oldest_age_seconds", kind="pay") > 2 * delay_ms / 1000
  - name: catching up
    seconds: 20
    set: {delay_ms: 0}
    load: none
    until: gauge("shop_queue_depth", kind="pay") == 0
  - name: reject
    seconds: 4
    set: {delay_ms: 1000, queue_max: 6}
    expect:
      jobs in the queue at the most: peak("shop_queue_depth", kind="pay") <= queue_max
      share of orders refused: share("order", status=503, detail="queue full") > 0.25
  - name: block
    seconds: 2
    set: {queue_overflow: block}
    load: {scenario: checkout, herd: 8}
    expect:
      jobs in the queue at the most: peak("shop_queue_depth", kind="pay") <= queue_max
      orders that waited for room: metric("shop_backpressure_total", action="blocked") > 0
      share of orders accepted: share("order", status=202) > 0.7
  - name: adaptive
    seconds: 4
    set: {queue_overflow: adaptive, queue_max: 12}
    expect:
      orders refused: count("order", status=503, detail="queue full") > 0
      jobs in the queue on average: mean("shop_queue_depth", kind="pay") < queue_max
  - name: drained
    seconds: 20
    set: {delay_ms: 0}
    load: none
    until: gauge("shop_queue_depth", kind="pay") == 0
    expect:
      share of accepted orders that were paid: audit("paid_orders") / overall(count("order", status=202)) == 1
