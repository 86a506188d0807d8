title:
  en: How a breaker restores the load
  ru: Как выключатель возвращает нагрузку
story:
  en: >
    Payment fails, the breaker opens, and payment recovers. The first time, the breaker closes after
    a successful probe. The second time, it restores the load in steps. What share of orders is paid
    just after the recovery?
  ru: >
    Оплата отказывает, выключатель размыкается, оплата восстанавливается. В первый раз выключатель
    замыкается после удачной пробы. Во второй раз он возвращает нагрузку ступенями. Какая доля
    заказов оплачивается сразу после восстановления?
debrief:
  en: >
    After one successful probe, a breaker sends the whole load to a provider that has only just
    recovered. A ramp first allows 5, 10, 20 and 30 %. This protects the provider, but buyers see
    errors for longer.
  ru: >
    После одной удачной пробы выключатель отправляет всю нагрузку провайдеру, который только что
    восстановился. Плавный возврат сначала пропускает 5, 10, 20 и 30 %. Провайдеру так легче, зато
    покупатели дольше видят ошибки.
proves: [breaker_recovery]
setup: {breaker_enabled: 1, breaker_open_seconds: 2}
load: {scenario: checkout, rate: 10}
plot:
  paid per second: goodput("order")
  breaker (1 open, 2 half open): gauge("shop_breaker_state")
phases:
  - name: down
    seconds: 10
    set: {fail_rate: 1}
    until: metric("shop_breaker_opened_total") >= 1
  - name: one probe
    seconds: 10
    set: {fail_rate: 0}
    until: gauge("shop_breaker_state") == 0
  - name: all at once
    seconds: 1
    ask: [share of orders paid]
    expect:
      share of orders paid: share("order", status=201) == 1
  - name: down again
    seconds: 10
    set: {fail_rate: 1, breaker_recovery: ramp, breaker_open_seconds: 6}
    until: metric("shop_breaker_opened_total") >= 1
  - name: the ramp
    seconds: 30
    set: {fail_rate: 0}
    until: gauge("shop_breaker_state") == 0
    ask: [share paid in its first three seconds]
    expect:
      seconds from the first success to the last rejection: >
        last("order", detail="circuit open") - first("order", status=201) > 0.7 * breaker_open_seconds
      share paid in its first three seconds: >
        share("order", status=201, since=first("order", status=201), until=first("order", status=201) + 3) < 0.2
  - name: closed
    seconds: 1
    expect:
      share of orders paid: share("order", status=201) == 1
