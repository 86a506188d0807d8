title:
  en: Payment failed in two ways, and one of them charged
  ru: Оплата сбоила двояко, и один из сбоев списывал деньги
level: 3
pager:
  en: Buyers cannot pay. Checkout answers with errors; the catalogue is fine.
  ru: >
    Покупатели не могут оплатить заказ: оформление отвечает ошибками. Каталог в порядке.
draw: {errors: 0.35 to 0.40, lost: 0.35 to 0.40}
setup: {payment_timeout: 0.4, payment_retries: 0}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {fail_rate: $errors, lose_reply_rate: $lost}
causes: [payment-errors, replies-lost]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.85, within: 1.5}
  paid: 0.8
  confirmed: 0.8
  max_changes: 4
  expect:
    - en: duplicate charges
      ru: повторные списания
      check: ledger("duplicate_charges") == 0
hints:
  - en: Compare payment attempts with orders, and read the error of a failed order.
    ru: Сравни число попыток оплаты с числом заказов и прочитай ошибку упавшего заказа.
  - en: There are two errors, 502 and 504. One of them leaves money without an order.
    ru: Ошибок две, 502 и 504. После одной из них остаются деньги без заказа.
  - en: Raise payment_retries, but first make a retry safe with idempotency_enabled.
    ru: >
      Увеличь payment_retries, но сначала сделай повтор безопасным через idempotency_enabled.
explanation:
  en: >
    A share of $errors of payments answered 500, and $lost of the rest charged and lost their reply.
    Retries cure the first and turn the second into double charges, while every error chart looks
    healthy. Idempotency has to come before retries.
  ru: >
    Платежи с вероятностью $errors отвечали 500, а остальные с вероятностью $lost списывали деньги и
    теряли ответ. Повторы лечат первое, а второе превращают в двойные списания, причём графики
    ошибок зеленеют. Идемпотентность нужна раньше повторов.
cures:
  right: {payment_retries: 8, idempotency_enabled: on}
  wrong: {payment_retries: 8}
  also: [payment_timeout, retry_on, retry_backoff_ms]
