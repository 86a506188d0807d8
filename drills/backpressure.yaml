title:
  en: Unbounded and bounded queues
  ru: Очередь без предела и с пределом
story:
  en: >
    Orders arrive twice as fast as the worker pays for them. The queue has no size limit at first.
    Then it gets a limit, with three policies for overflow: reject, block and adaptive. Which orders
    are accepted, and are the accepted ones paid?
  ru: >
    Заказы приходят вдвое быстрее, чем воркер их оплачивает. Сначала у очереди нет предела длины.
    Затем он появляется, с тремя правилами на случай переполнения: отказ, ожидание и адаптивный
    отказ. Какие заказы будут приняты и будут ли принятые оплачены?
debrief:
  en: >
    Orders arrive twice as fast as the worker pays for them. An unbounded queue accepts them all,
    and each waits longer than the previous one. A bounded queue rejects new orders, makes the buyer
    wait, or rejects a share that grows as it fills. Every accepted order is paid.
  ru: >
    Заказы приходят вдвое быстрее, чем воркер их оплачивает. Очередь без предела принимает все, и
    каждый ждёт дольше предыдущего. Ограниченная очередь отклоняет новые заказы, заставляет
    покупателя ждать или отказывает тем чаще, чем она полнее. Каждый принятый заказ будет оплачен.
proves: [queue_max]
setup: {checkout_mode: queue, delay_ms: 1000}
load: {scenario: checkout, rate: 8}
plot:
  Queue:
    jobs: gauge("shop_queue_depth", kind="pay")
    age of the oldest, seconds: gauge("shop_queue_oldest_age_seconds", kind="pay")
  Orders per second:
    accepted: rate("order", status=202)
    rejected: rate("order", status=503)
phases:
  - name: unbounded
    seconds: 6
    ask: [share of orders accepted]
    expect:
      share of orders accepted: share("order", status=202) == 1
      peak jobs in the queue: peak("shop_queue_depth", kind="pay") > 15
      seconds that the oldest has waited: >
        peak("shop_queue_oldest_age_seconds", kind="pay") > 2 * delay_ms / 1000
  - name: queue drains
    seconds: 20
    set: {delay_ms: 0}
    load: none
    until: gauge("shop_queue_depth", kind="pay") == 0
  - name: reject
    seconds: 4
    set: {delay_ms: 1000, queue_max: 6}
    expect:
      peak jobs in the queue: peak("shop_queue_depth", kind="pay") <= queue_max
      share of orders rejected: share("order", status=503, detail="queue full") > 0.25
  - name: block
    seconds: 2
    set: {queue_overflow: block}
    load: {scenario: checkout, herd: 8}
    expect:
      peak jobs in the queue: peak("shop_queue_depth", kind="pay") <= queue_max
      orders that waited for a slot: metric("shop_backpressure_total", action="blocked") > 0
      share of orders accepted: share("order", status=202) > 0.7
  - name: adaptive
    seconds: 4
    set: {queue_overflow: adaptive, queue_max: 12}
    expect:
      orders rejected: count("order", status=503, detail="queue full") > 0
      jobs in the queue on average: mean("shop_queue_depth", kind="pay") < queue_max
  - name: drained
    seconds: 20
    set: {delay_ms: 0}
    load: none
    until: gauge("shop_queue_depth", kind="pay") == 0
    ask: [share of accepted orders that were paid]
    expect:
      share of accepted orders that were paid: audit("paid_orders") / overall(count("order", status=202)) == 1
