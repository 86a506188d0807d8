title:
  en: A short overload, with and without retries
  ru: Короткая перегрузка с повторами и без них
story:
  en: >
    Payment can serve 20 calls per second, 8 orders arrive, and the shop's timeout is a second. For
    three seconds payment nearly stops, and then its capacity returns. This happens without retries,
    and then with three. How many orders are paid afterwards?
  ru: >
    Оплата тянет 20 запросов в секунду, заказов приходит 8, таймаут магазина — секунда. На три
    секунды оплата почти встаёт, затем мощность возвращается. Сначала это происходит без повторов,
    потом с тремя. Сколько заказов оплачивается после этого?
debrief:
  en: >
    Payment can serve 20 calls per second, and 8 orders arrive. For three seconds it nearly stops,
    and a queue forms. Without retries, the queue drains. With three retries, every call that waits
    over a second is repeated, so 32 attempts arrive per second, and payment spends all of its
    capacity on calls that have timed out. The fault has ended, but no order succeeds.
  ru: >
    Оплата тянет 20 запросов в секунду, заказов приходит 8. На три секунды она почти встаёт, и
    копится очередь. Без повторов очередь рассасывается. С тремя повторами каждый, кто прождал
    секунду, спрашивает снова: попыток уже 32 в секунду, и вся мощность уходит на тех, кто давно
    ушёл. Ничего больше не сломано, но ни один заказ не проходит.
proves: [payment_retries, capacity, payment_timeout]
setup: {capacity: 20, payment_timeout: 1, payment_retries: 0, db_pool_min: 40, db_pool_max: 60}
load: {scenario: checkout, rate: 8}
plot:
  per second:
    paid orders: goodput("order")
    attempts: metric_rate("shop_payment_requests_total")
  payments:
    in the provider's queue: peak("payment_queue_depth")
phases:
  - name: warm pool
    seconds: 30
    load: none
    until: gauge("shop_db_pool_size") >= db_pool_min
  - name: trigger
    seconds: 3
    set: {capacity: 1}
    drain: false
    expect:
      paid orders per second: goodput("order", since=1) < load_rate / 4
  - name: no retries
    seconds: 10
    set: {capacity: 20}
    drain: false
    until: goodput("order", since=-2) >= 0.9 * load_rate
  - name: retries
    seconds: 3
    drain: false
    do: [{at: 1, set: {payment_retries: 3}}]
    expect:
      paid orders per second, as retries do no harm yet: goodput("order") > 0.7 * load_rate
  - name: same trigger
    seconds: 3
    set: {capacity: 1}
    drain: false
  - name: trigger ended
    seconds: 10
    set: {capacity: 20}
    drain: false
    ask: [paid orders per second]
    expect:
      paid orders per second: goodput("order") < 0.1 * load_rate
      attempts per second, more than payment can serve: metric_rate("shop_payment_requests_total", since=2) > capacity
      charges per second, all after the caller's timeout: metric_rate("payment_charges_total", since=1) > load_rate
      payments in the queue, which still grows: gauge("payment_queue_depth") > phase("same trigger", peak("payment_queue_depth"))
  - name: limit lifted
    seconds: 0.5
    set: {capacity: 0}
    load: none
