title:
  en: Lost responses and refunds
  ru: Потерянные ответы и возвраты
story:
  en: >
    Responses from payment are lost, and the shop retries: first inside the order's transaction,
    then in two phases. Then the worker compares the provider's charges with the orders and makes
    refunds, which fail at first. How many charges are there to refund?
  ru: >
    Ответы оплаты теряются, и магазин повторяет попытку: сначала внутри транзакции заказа, затем в
    две фазы. Потом воркер сравнивает списания у провайдера с заказами и делает возвраты, которые
    сначала не работают. Сколько списаний придётся вернуть?
debrief:
  en: >
    Responses from payment are lost, so every attempt of an order charges. Inside one transaction
    this leaves zombie charges, for orders that do not exist. In two phases it leaves duplicates.
    The worker reads the provider's charges and refunds all but one for each paid order. Refunds
    fail at first, so it retries until the audit balances.
  ru: >
    Ответы оплаты теряются, и деньги списываются за каждую попытку. В одной транзакции остаются
    зомби — списания за несуществующие заказы, в двух фазах — дубли. Воркер читает список списаний у
    провайдера и возвращает всё, кроме одного списания на оплаченный заказ. Сначала возвраты не
    работают, и он повторяет их, пока счета не сойдутся.
proves: [refund_enabled]
setup: {lose_reply_rate: 1, payment_timeout: 1.5, payment_retries: 1, reconcile_seconds: 1}
load: {scenario: checkout, rate: 4, visits: 4}
plot:
  Money without an order:
    amount: gauge("shop_money_without_order")
  Refunds per second:
    made: metric_rate("shop_refunds_total", result="refunded")
    failed: metric_rate("shop_refunds_total", result="failed")
phases:
  - name: zombies
    seconds: 3
    ask: ["charges without an order, for each buyer"]
    expect:
      charges without an order, for each buyer: audit("money_without_order") / count("order") == 1 + payment_retries
  - name: duplicates
    seconds: 3
    set: {checkout_mode: two_phase}
    ask: [duplicate charges per order]
    expect:
      duplicate charges per order: audit("duplicate_charges") / count("order") == payment_retries
  - name: refunds fail
    seconds: 10
    set: {refund_fail_rate: 1, refund_enabled: true}
    load: none
    until: metric("shop_refunds_total", result="failed") >= 12
    expect:
      money without an order: gauge("shop_money_without_order") > 0
  - name: refunds work
    seconds: 30
    set: {refund_fail_rate: 0}
    load: none
    until: audit("net_charges") + audit("pending_orders") == 4
    expect:
      paid orders: audit("paid_orders") == 4
      charges without an order: audit("money_without_order") == 0
      duplicate charges: audit("duplicate_charges") == 0
  - name: gauge returns to zero
    seconds: 30
    load: none
    until: gauge("shop_money_without_order") == 0
