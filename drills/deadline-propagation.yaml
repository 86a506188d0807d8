title:
  en: A deadline, with and without propagation
  ru: Дедлайн с передачей и без неё
story:
  en: >
    The shop stops waiting after two seconds, and payment needs three. At first only the shop knows
    the deadline, and then it sends it to payment. How many of the buyers are charged?
  ru: >
    Магазин сдаётся через две секунды, а оплате нужно три. Сначала о дедлайне знает только магазин,
    затем он передаёт его оплате. У скольких покупателей спишут деньги?
debrief:
  en: >
    The shop stops waiting after two seconds, and payment needs three. Payment does not know this,
    so it charges for orders that no longer exist. When it receives the deadline, it drops that
    work.
  ru: >
    Магазин сдаётся через две секунды, а оплате нужно три. Она не знает, что её уже не ждут, и
    списывает деньги за заказы, которых больше нет. Получив дедлайн, она бросает такую работу.
proves: [deadline_propagation]
setup: {delay_ms: 3000, order_deadline: 2}
load: {scenario: checkout, rate: 4, visits: 4}
plot:
  charges per second: metric_rate("payment_charges_total")
  dropped per second: metric_rate("payment_expired_total")
phases:
  - name: not propagated
    seconds: 15
    until: ledger("charges") == 4
    ask: [charges without an order]
    expect:
      share that got 504: share("order", status=504) == 1
      charges without an order: audit("money_without_order") == count("order")
  - name: propagated
    seconds: 6
    set: {deadline_propagation: 1}
    ask: [charges]
    expect:
      share that got 504: share("order", status=504) == 1
      payments dropped: metric("payment_expired_total") >= count("order")
      charges: ledger("charges") == 0
