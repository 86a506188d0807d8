title:
  en: Which failures to retry
  ru: Какие сбои повторять
story:
  en: >
    The bank declines the cards, and the shop retries any failure three times. Then it retries only
    transient errors. Then payment responds with 500. How many attempts does an order make?
  ru: >
    Банк отклоняет карты, а магазин повторяет любой сбой три раза. Затем он повторяет только
    временные сбои. Потом оплата начинает отвечать 500. Сколько попыток приходится на заказ?
debrief:
  en: >
    The bank declines a card. The shop tries three more times, and then tells the buyer that payment
    failed. When it retries only transient errors, a decline takes one attempt and the buyer learns
    the real reason. A 500 is still retried.
  ru: >
    Банк отказал, а магазин спрашивает ещё три раза и сообщает покупателю, что оплата сломана. Если
    повторять только временные сбои, отказ стоит одной попытки, и покупатель узнаёт настоящую
    причину. Ответ 500 по-прежнему повторяется.
proves: [retry_on, decline_rate]
setup: {decline_rate: 1}
load: {scenario: checkout, rate: 4}
plot:
  orders per second: rate("order")
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: retry every failure
    seconds: 3
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
      share that got 502 payment failed: share("order", status=502) == 1
  - name: retry transient errors
    seconds: 3
    set: {retry_on: transient}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1
      share that got 402 payment declined: share("order", status=402, detail="payment declined") == 1
  - name: a transient failure
    seconds: 3
    set: {decline_rate: 0, fail_rate: 1}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
