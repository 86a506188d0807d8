title:
  en: The shop retried declined cards
  ru: Магазин повторял отклонённые платежи
level: 2
pager:
  en: Checkout answers with errors, and the payment provider complains that we call it too often.
  ru: >
    Оформление отвечает ошибками, а платёжный провайдер жалуется, что мы обращаемся к нему слишком
    часто.
draw: {share: 0.62 to 0.68}
setup: {db_pool_timeout: 10}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {decline_rate: $share}
causes: [cards-declined]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.15, within: 1}
  paid: 0.15
  confirmed: 0.15
  max_changes: 4
  expect:
    - en: share of orders that end in a 5xx
      ru: доля заказов с ответом 5xx
      check: share("order", status="5xx") <= 0.05
    - en: payment attempts for each order
      ru: попытки оплаты на один заказ
      check: metric("shop_payment_requests_total") / count("order") <= 1.3
hints:
  - en: Compare payment attempts with orders, and read the error of a failed order.
    ru: Сравни число попыток оплаты с числом заказов и прочитай ошибку упавшего заказа.
  - en: >
      The shop's error hides payment's own response. Read the status in payment's log, or in
      payment_requests_total.
    ru: >
      Ошибка магазина скрывает ответ самой оплаты. Найди его статус в логе оплаты или в
      payment_requests_total.
  - en: A 402 is a valid response, not a failure. Set retry_on to transient.
    ru: 402 — это ответ, а не сбой. Поставь retry_on в transient.
explanation:
  en: >
    A share of $share of payments were declined with 402. The shop treated that as a failure,
    retried, and returned a 5xx to the buyer. Switching retries off reduces the calls to the provider
    but leaves the 5xx; retrying only transient errors cures both.
  ru: >
    Платежи с вероятностью $share отклонялись со статусом 402. Магазин считал это сбоем, повторял, а
    потом сообщал покупателю о поломке. Без повторов провайдер успокоится, но 5xx останутся; если
    различать два вида ошибок, уходит и то и другое.
cures:
  right: {retry_on: transient}
  wrong: {payment_retries: 0}
