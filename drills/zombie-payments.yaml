title:
  en: A timeout shorter than the payment
  ru: Таймаут короче, чем оплата
story:
  en: >
    Payment takes two seconds. The shop waits long enough at first. Then its timeout becomes shorter
    than the payment, and it retries three times. What does the buyer see, and how often is the card
    charged?
  ru: >
    Оплата идёт две секунды. Сначала магазин её дожидается. Затем его таймаут становится короче
    оплаты, и он повторяет попытку три раза. Что увидит покупатель и сколько раз спишут деньги?
debrief:
  en: >
    Payment takes two seconds and the shop waits for one. A timeout does not tell the shop what the
    provider did: payment finishes every attempt that the shop abandoned. The buyer sees an error,
    the order is rolled back, and the card is charged once for each attempt.
  ru: >
    Оплата идёт две секунды, а магазин ждёт одну. Таймаут ничего не говорит о том, что произошло на
    той стороне: оплата доводит до конца каждую брошенную попытку. Покупатель видит ошибку, заказ
    откатывается, а деньги списываются по разу за каждую попытку.
proves: [payment_timeout]
setup: {delay_ms: 2000}
load: {scenario: checkout, rate: 1, visits: 4}
plot:
  charges so far: overall(metric("payment_charges_total"))
  paid orders so far: overall(count("order", status=201))
phases:
  - name: long timeout
    seconds: 6
    expect:
      charges per order: ledger("charges") / count("order") ~ 1
      share of orders that are paid: share("order", status=201) == 1
  - name: short timeout
    seconds: 10
    set: {payment_timeout: 1}
    expect:
      seconds until the buyer gets an error: percentile(50, "order") ~ (1 + payment_retries) * payment_timeout
      share of orders that time out: share("order", status=504, detail="payment timeout") == 1
      orders that exist: metric("shop_orders_created_total") == 0
      charges per order: ledger("charges") / count("order") ~ 1 + payment_retries
      duplicate charges: ledger("duplicate_charges") == payment_retries * count("order")
