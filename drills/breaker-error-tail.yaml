title:
  en: A short fault, with and without a breaker
  ru: Короткий сбой с выключателем и без него
story:
  en: >
    Payment fails briefly and is repaired. This happens without a breaker, and then with a breaker
    that opens during the fault. For how long are orders rejected?
  ru: >
    Оплата ненадолго отказывает, и её чинят. Сначала это происходит без выключателя, затем с
    выключателем, который во время сбоя размыкается. Как долго отклоняются заказы?
debrief:
  en: >
    Without a breaker, orders succeed as soon as payment recovers. An open breaker does not call
    payment, so a fault of one second becomes an outage of breaker_open_seconds.
  ru: >
    Без выключателя заказы проходят, как только оплата ожила. Разомкнутый выключатель её не
    проверяет, поэтому секундный сбой превращается в простой длиной breaker_open_seconds.
proves: [breaker_enabled]
setup: {breaker_open_seconds: 12}
load: {scenario: checkout, rate: 5}
plot:
  paid per second: goodput("order")
  failed per second: rate("order", status="failed")
phases:
  - name: short fault, no breaker
    seconds: 1
    set: {fail_rate: 1}
  - name: repaired, no breaker
    seconds: 2
    set: {fail_rate: 0}
    expect:
      share of orders paid: share("order", status=201) == 1
  - name: short fault opens the breaker
    seconds: 6
    set: {fail_rate: 1, breaker_enabled: 1}
    until: gauge("shop_breaker_state") == 1
  - name: repaired
    seconds: 20
    set: {fail_rate: 0}
    until: count("order", status=201) >= 5
    expect:
      seconds of rejections: overall(last("order", detail="circuit open") - first("order", detail="circuit open")) ~ breaker_open_seconds
      attempts that failed after the repair: metric("shop_payment_requests_total", result="error") == 0
