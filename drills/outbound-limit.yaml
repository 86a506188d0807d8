title:
  en: A limit on outgoing calls
  ru: Лимит исходящих вызовов
story:
  en: >
    Payment serves five calls per second, and the shop sends ten. Then the shop limits its calls to
    four per second. What happens to payment's queue, and to the orders?
  ru: >
    Оплата обслуживает пять запросов в секунду, а магазин шлёт десять. Затем магазин ограничивает
    свои вызовы четырьмя в секунду. Что станет с очередью у провайдера и с заказами?
debrief:
  en: >
    Payment serves five calls per second and the shop sends ten, so payment's queue grows and every
    order is slower than the previous one. With a limit of four per second, the shop rejects the
    excess immediately, and the provider's queue disappears.
  ru: >
    Оплата обслуживает пять запросов в секунду, а магазин шлёт десять: очередь растёт, и каждый
    заказ ждёт дольше предыдущего. С лимитом в четыре запроса в секунду магазин сразу отказывает
    лишним, и очередь у провайдера исчезает.
proves: [payment_rate_limit, capacity]
setup: {capacity: 5, db_pool_max: 30}
load: {scenario: checkout, rate: 10}
plot:
  payment's queue: gauge("payment_queue_depth")
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: no limit
    seconds: 5
    expect:
      longest queue at payment: peak("payment_queue_depth") > 0.4 * (load_rate - capacity) * seconds
  - name: limited
    seconds: 8
    set: {payment_rate_limit: 4}
    ask: [share of orders throttled]
    expect:
      attempts per second: metric_rate("shop_payment_requests_total") < capacity
      mean queue at payment: mean("payment_queue_depth") < 2
      share of orders throttled: 0.35 < share("order", status=503, detail="payment throttled") < 0.75
      orders that fail otherwise: count("order", status="failed") - count("order", detail="payment throttled") == 0
