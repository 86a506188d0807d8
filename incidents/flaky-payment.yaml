title:
  en: Payment failed at random, and nobody retried
  ru: Оплата падала случайно, а повторов не было
level: 1
pager:
  en: Buyers cannot pay. Checkout answers with errors; the catalogue is fine.
  ru: >
    Покупатели не могут оплатить заказ: оформление отвечает ошибками. Каталог в порядке.
draw: {share: 0.52 to 0.60}
setup: {payment_retries: 0}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {fail_rate: $share}
causes: [payment-errors]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.85, within: 1}
  paid: 0.8
  confirmed: 0.8
  max_changes: 4
hints:
  - en: Compare payment attempts with orders, and read the error of a failed order.
    ru: Сравни число попыток оплаты с числом заказов и прочитай ошибку упавшего заказа.
  - en: >
      The errors are quick and affect any buyer. The next attempt has the same chance as the first.
    ru: Ошибки быстрые и достаются кому угодно. У следующей попытки те же шансы, что у первой.
  - en: >
      With a failure rate p and n retries, p to the power n + 1 of orders fail. Raise
      payment_retries.
    ru: >
      При доле ошибок p и n повторах падает p в степени n + 1 заказов. Увеличь payment_retries.
explanation:
  en: >
    A share of $share of payments answered 500 at once and charged nothing. Such failures are
    independent and cheap, which is the one case that plain retries cure. A breaker makes it worse:
    it refuses the orders that would have gone through.
  ru: >
    Платежи с вероятностью $share сразу отвечали 500 и ничего не списывали. Такие сбои независимы и
    дёшевы, и только их лечат простые повторы. Выключатель делает хуже: он отказывает и тем
    заказам, которые прошли бы.
cures:
  right: {payment_retries: 8}
  wrong: {breaker_enabled: on}
  also: [idempotency_enabled, retry_on, retry_backoff_ms, retry_jitter]
