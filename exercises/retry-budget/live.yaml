title: {en: A retry storm, ru: Шторм повторов}
story:
  en: The provider fails every call, and the shop asks for three retries of each order.
  ru: Провайдер отвечает ошибкой на каждый вызов, а магазин запрашивает по три повтора на заказ.
setup: {retry_budget: 0.2, delay_ms: 0}
load: {scenario: checkout, rate: 8, timeout: 15}
phases:
  - name: healthy
    seconds: 1
    expect:
      share of orders paid: share("order", status=201) == 1
  - name: every call fails
    seconds: 4
    set: {fail_rate: 1}
    expect:
      # 40 calls and the reserve pay for 10 retries of these 32 orders. Without a budget it is 4.
      provider calls per order: 1.15 < metric("payment_requests_total") / count("order") < 1.5
      share of buyers told that the payment failed: share("order", status=502) == 1
