title:
  en: Retries during an outage
  ru: Повторы во время отказа
story:
  en: >
    The shop retries a failed payment three times, immediately. Payment is healthy, then goes down,
    and then is repaired. The buyers keep the same pace. How much load does payment get?
  ru: >
    Магазин повторяет неудачную оплату три раза, без паузы. Оплата исправна, затем отказывает, затем
    её чинят. Покупатели приходят с прежней частотой. Какую нагрузку получает оплата?
debrief:
  en: >
    The shop retries a failed payment three times, immediately. While payment is healthy, this costs
    nothing. When it goes down, the same buyers send it four times as many requests, and no
    additional order is paid.
  ru: >
    Магазин повторяет неудачную оплату три раза, без паузы. Пока оплата исправна, это ничего не
    стоит. Когда она отказывает, те же покупатели дают ей вчетверо больше запросов, а оплаченных
    заказов не прибавляется.
proves: [fail_rate]
load: {scenario: checkout, rate: 5}
plot:
  orders per second: rate("order")
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: healthy
    seconds: 5
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1
  - name: payment down
    seconds: 7
    set: {fail_rate: 1}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
      requests per second at payment: metric("payment_requests_total") / seconds ~ load_rate * (1 + payment_retries)
      share of orders that fail: share("order", status=502, detail="payment failed") == 1
  - name: repaired
    seconds: 4
    set: {fail_rate: 0}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1
      share of orders that are paid: share("order", status=201) == 1
