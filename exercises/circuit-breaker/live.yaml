title: {en: An outage and a recovery, ru: Сбой и восстановление}
story:
  en: The provider fails every call, and then recovers.
  ru: Провайдер отвечает ошибкой на каждый вызов, а затем восстанавливается.
setup: {breaker_enabled: 1, payment_retries: 0, delay_ms: 0}
load: {scenario: checkout, rate: 6, timeout: 15}
phases:
  - name: healthy
    seconds: 1
    expect:
      share of orders paid: share("order", status=201) == 1
  - name: every call fails
    seconds: 4
    set: {fail_rate: 1}
    expect:
      # Two failures open it, and one probe follows: 3 calls for 24 orders.
      provider calls per order: 0 < metric("payment_requests_total") / count("order") < 0.5
      share of orders rejected by the breaker: share("order", detail="circuit open") > 0.5
  - name: the provider recovers
    seconds: 10
    set: {fail_rate: 0}
    until: count("order", status=201) >= 3
  - name: recovered
    seconds: 1
    expect:
      share of orders paid: share("order", status=201) == 1
