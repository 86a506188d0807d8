title:
  en: Timeouts at the gateway and in the shop
  ru: Таймауты на шлюзе и в магазине
story:
  en: >
    The gateway has a short timeout, the shop has a long one, and payment's delay is between them.
    Then the shop gets a propagated deadline below the gateway's timeout. What do the buyers see,
    what does the shop record, and who is charged?
  ru: >
    У шлюза короткий таймаут, у магазина длинный, а задержка оплаты лежит между ними. Затем магазину
    задают дедлайн короче таймаута шлюза и передают его оплате. Что увидят покупатели, что запишет
    магазин и у кого спишут деньги?
debrief:
  en: >
    The gateway waits two seconds, the shop ten, and payment takes over three. Every buyer gets 504,
    while the shop finishes each order, charges for it and records a success. Inner timeouts must be
    shorter than outer ones. With a propagated deadline below the gateway's timeout, a 504 means
    that nothing was charged.
  ru: >
    Шлюз ждёт две секунды, магазин десять, а оплата идёт больше трёх. Каждый покупатель видит 504, но
    магазин доводит заказ до конца, списывает деньги и записывает себе успех. Чем глубже слой, тем
    короче должен быть таймаут: если дедлайн заказа меньше, чем у шлюза, и передаётся оплате, отказ
    действительно означает отказ.
proves: [gateway_timeout, order_deadline, deadline_propagation]
setup: {gateway_timeout: 2, delay_ms: 3500, db_pool_max: 15}
load: {scenario: checkout, rate: 2, visits: 6, gateway: true}
plot:
  504s per second at the buyers: rate("order", status=504)
  paid orders per second: metric_rate("shop_orders_created_total")
phases:
  - name: outer is shorter
    seconds: 8.5
    expect:
      buyers who got 504: count("order", status=504) ~ 6
      seconds that they waited: percentile(50, "order") ~ gateway_timeout
      orders paid: audit("paid_orders") ~ 6
      errors in the shop's metrics: metric("http_requests_total", status="5xx") == 0
  - name: inner is shorter
    seconds: 7.5
    set: {order_deadline: 1, deadline_propagation: on}
    expect:
      buyers who got 504 from the shop itself: count("order", status=504, detail="payment timeout") ~ 6
      errors in the shop's metrics: metric("http_requests_total", status="5xx") ~ 6
      charges: ledger("charges") == 0
