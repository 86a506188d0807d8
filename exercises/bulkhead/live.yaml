title: {en: A slow provider, ru: Медленный провайдер}
story:
  en: The provider fails, and then takes 3 s for each call. The pool has 5 connections.
  ru: Провайдер отвечает ошибками, а затем тратит по 3 с на вызов. В пуле 5 соединений.
setup: {bulkhead_orders: 3, bulkhead_vip: 1, payment_retries: 0, db_pool_min: 5}
phases:
  - name: every call fails
    seconds: 1
    set: {fail_rate: 1}
    load: {scenario: checkout, users: 1, think: 0.1, timeout: 15}
    expect:
      share of buyers told that the payment failed: share("order", status=502) == 1
  - name: the provider is slow
    seconds: 3
    set: {fail_rate: 0, delay_ms: 3000}
    load:
      buyers: {scenario: checkout, rate: 6, timeout: 15}
      vip: {scenario: checkout, herd: 1, buyers: vip, start: 1, timeout: 15}
      readers: {scenario: product, rate: 5, timeout: 15}
    expect:
      share of cards served within 1.5 s: share("product", status=200, faster_than=1.5) > 0.7
      most calls in progress at the provider: 2 <= peak("payment_in_progress") <= 3
      share of regular orders rejected by the bulkhead: share("order", stream="buyers", detail="bulkhead full") > 0.5
      share of VIP orders paid: share("order", stream="vip", status=201) == 1
