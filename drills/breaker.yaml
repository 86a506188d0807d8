title:
  en: A circuit breaker, state by state
  ru: Состояния выключателя по порядку
story:
  en: >
    Payment hangs, with no breaker. Then a breaker is enabled, and it meets declined cards and a
    hang. What opens it, and how many calls reach payment while it is open and when it probes?
  ru: >
    Оплата зависает, выключателя нет. Затем выключатель включают, и он встречает отказы банка и
    зависание. Что его размыкает и сколько вызовов доходит до оплаты, пока он разомкнут и когда он
    делает пробу?
debrief:
  en: >
    Payment hangs, and each buyer waits for the whole timeout to get a predictable error. The
    breaker counts failures, opens, and rejects orders without a call, leaving the cart unchanged.
    Periodically it sends one probe. Declined cards do not open it, because they come from a healthy
    provider.
  ru: >
    Оплата зависла, и каждый покупатель ждёт целый таймаут, хотя ответ известен заранее. Выключатель
    считает сбои, размыкается и отказывает без вызова, не трогая корзину. Время от времени он
    отправляет один пробный запрос. Отказы банка его не размыкают: так отвечает исправный провайдер.
proves: [breaker_enabled]
setup: {payment_timeout: 1.5, payment_retries: 0, breaker_open_seconds: 60, db_pool_max: 15}
load: {scenario: checkout, rate: 5}
plot:
  orders per second: rate("order")
  payment attempts per second: metric_rate("shop_payment_requests_total")
  breaker (1 open, 2 half open): gauge("shop_breaker_state")
phases:
  - name: a hang, no breaker
    seconds: 2
    set: {hang_rate: 1}
    expect:
      seconds per order: percentile(50, "order") > 0.95 * payment_timeout
  - name: declines
    seconds: 3
    set: {hang_rate: 0, decline_rate: 1, breaker_enabled: 1}
    ask: [times that it opened]
    expect:
      times that it opened: metric("shop_breaker_opened_total") == 0
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1
  - name: a hang opens it
    seconds: 10
    set: {hang_rate: 1, decline_rate: 0}
    until: gauge("shop_breaker_state") == 1
  - name: open
    seconds: 3
    load: {scenario: checkout+cart, rate: 5}
    ask: [attempts sent]
    expect:
      share rejected: share("order", status=503, detail="circuit open") == 1
      attempts sent: metric("shop_payment_requests_total") == 0
      seconds per order: percentile(50, "order") < payment_timeout / 10
      share of carts intact: share("cart", has="body.items.0.qty") == 1
  - name: a probe
    seconds: 10
    set: {breaker_open_seconds: 5}
    until: metric("shop_breaker_opened_total") == 1
    ask: [attempts sent]
    expect:
      attempts sent: metric("shop_payment_requests_total") == 1
  - name: repaired and reset by hand
    seconds: 2
    set: {hang_rate: 0, payment_timeout: 10, breaker_open_seconds: 60}
    do: [reset_breaker]
    expect:
      share of orders paid: share("order", status=201) == 1
