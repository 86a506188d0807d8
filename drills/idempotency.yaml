title:
  en: Retries with an idempotency key
  ru: Повторы с ключом идемпотентности
story:
  en: >
    Payment takes longer than the shop's timeout, and the shop retries three times. Then it sends
    the same key with each attempt of an order. How often is a buyer charged?
  ru: >
    Оплата идёт дольше, чем таймаут магазина, и он повторяет попытку три раза. Затем он начинает
    слать со всеми попытками заказа общий ключ. Сколько раз спишут деньги у покупателя?
debrief:
  en: >
    Payment takes two seconds and the shop waits for one, so every attempt is abandoned and every
    attempt charges. Then the shop sends the same key with each attempt. A retry now waits for the
    payment that is already running and returns its result: one charge, and a paid order.
  ru: >
    Оплата идёт две секунды, а магазин ждёт одну: каждую попытку он бросает, и каждая списывает
    деньги. Затем магазин начинает слать со всеми попытками один ключ. Теперь повтор дожидается уже
    идущего платежа и приносит его ответ: списание одно, заказ оплачен.
proves: [idempotency_enabled]
setup: {delay_ms: 2000, payment_timeout: 1}
load: {scenario: checkout, rate: 4, visits: 4}
plot:
  charges so far: overall(metric("payment_charges_total"))
  paid orders so far: overall(count("order", status=201))
phases:
  - name: no key
    seconds: 20
    until: metric("payment_charges_total") >= 4 * (1 + payment_retries)
    expect:
      paid orders: audit("paid_orders") == 0
      charges without an order, for each buyer: audit("money_without_order") / count("order") ~ 1 + payment_retries
  - name: with a key
    seconds: 4
    set: {idempotency_enabled: true}
    ask: [charges per order]
    expect:
      share of orders that are paid: share("order", status=201) == 1
      attempts per order: metric("shop_payment_requests_total") / count("order") >= 2
      charges per order: ledger("charges") / count("order") == 1
