title: {en: The provider fails, ru: Провайдер отказывает}
story:
  en: The provider declines every card, then fails some calls, then fails all of them.
  ru: Провайдер отклоняет все карты, затем отвечает ошибкой на часть вызовов, затем на все.
setup: {retry_on: transient, delay_ms: 0, db_pool_max: 20}
phases:
  - name: declined cards
    seconds: 1
    set: {decline_rate: 1}
    load: {scenario: checkout, rate: 5, timeout: 15}
    expect:
      provider calls per order: metric("payment_requests_total") / count("order") == 1
      share of buyers told that the card is declined: share("order", status=402) == 1
  - name: some calls fail
    seconds: 2
    set: {decline_rate: 0, fail_rate: 0.3}
    load: {scenario: checkout, rate: 10, timeout: 15}
    expect:
      share of orders paid: share("order", status=201) >= 0.8
      charges per paid order: ledger("charges") / count("order", status=201) == 1
  - name: every call fails
    seconds: 1
    set: {fail_rate: 1}
    load: {scenario: checkout, herd: 12, timeout: 15}
    expect:
      provider calls per order: metric("payment_requests_total") / count("order") == 4
      share of buyers told that the payment failed: share("order", status=502) == 1
      # The three delays add up to 1.5 s on average with full jitter, and to 3 s at most.
      median seconds per order: 0.6 < percentile(50, "order") < 8
