title:
  en: Reconciliation of pending orders
  ru: Сверка заказов в ожидании
story:
  en: >
    For the first buyers, payment's response is lost. For the next, payment hangs as soon as it is
    called. The shop sees the same timeout in both cases, and leaves the orders pending. Then
    reconciliation asks the provider. Who was charged, and which orders become paid?
  ru: >
    У первых покупателей ответ оплаты теряется. У следующих оплата зависает сразу после вызова.
    Магазин оба раза видит таймаут и оставляет заказы в ожидании. Затем сверка спрашивает
    провайдера. У кого списаны деньги и какие заказы станут оплаченными?
debrief:
  en: >
    For four buyers, payment charges and its response is lost. For four more, it hangs and charges
    nothing. The shop sees the same timeout in both cases, so it responds 202 and leaves the order
    pending. Reconciliation first voids each order at the provider, so that no late attempt can
    charge it, and then reads the charges: the first four orders become paid and the others fail.
  ru: >
    У четырёх покупателей оплата списала деньги, но её ответ потерялся. Ещё у четырёх она зависла и
    ничего не списала. Магазин оба раза видит один и тот же таймаут, поэтому отвечает 202 и
    оставляет заказ в ожидании. Сверка сначала закрывает заказ у провайдера, чтобы запоздавшая
    попытка уже ничего не списала, и лишь потом читает списания: первые четыре заказа оплачены,
    остальные отменены.
proves: [reconcile_seconds]
setup: {checkout_mode: two_phase, payment_timeout: 1.5, payment_retries: 0}
load: {scenario: checkout, rate: 4, visits: 4}
plot:
  pending orders: gauge("shop_orders_unsettled")
  settled as paid so far: overall(metric("shop_orders_settled_total", status="paid"))
  settled as failed so far: overall(metric("shop_orders_settled_total", status="failed"))
phases:
  - name: replies are lost
    seconds: 3
    set: {lose_reply_rate: 1}
    ask: [charges per order]
    expect:
      share of orders accepted as pending: share("order", status=202) == 1
      charges per order: ledger("charges") / count("order") == 1
  - name: payment hangs
    seconds: 3
    set: {hang_rate: 1}
    ask: [charges]
    expect:
      share of orders accepted as pending: share("order", status=202) == 1
      charges: ledger("charges") == 0
      orders that stay pending: audit("pending_orders") == overall(count("order"))
  - name: reconciliation
    seconds: 12
    set: {reconcile_seconds: 1}
    load: none
    until: gauge("shop_orders_unsettled") == 0
    ask: [paid orders]
    expect:
      pending orders: audit("pending_orders") == 0
      paid orders: audit("paid_orders") == phase("replies are lost", count("order"))
      charges without an order: audit("money_without_order") == 0
      paid orders without a charge: audit("orders_without_money") == 0
