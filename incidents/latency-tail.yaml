title:
  en: Payment had a long tail
  ru: У оплаты вырос длинный хвост
level: 2
pager:
  en: Checkout takes seconds, and buyers are leaving.
  ru: Оформление заказа занимает секунды, покупатели уходят.
draw: {share: 0.45 to 0.50}
setup: {payment_timeout: 3, payment_retries: 1, mail_mode: inline}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {slow_rate: $share, slow_ms: 2000}
causes: [payment-tail]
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
    - en: confirmations sent
      ru: отправленные подтверждения
      check: metric("shop_mail_total", result="sent") >= 1
hints:
  - en: >
      Find where a slow order spends its time. Compare the latency of orders with that of payment.
    ru: >
      Найди, на что уходит время медленного заказа. Сравни задержку заказов и задержку оплаты.
  - en: >
      Payments come in two kinds, quick and slow, and the slow ones do finish. What happens to one
      that you stop waiting for?
    ru: >
      Платежи двух видов, быстрые и медленные, причём медленные всё же завершаются. Что будет с
      платежом, который уже перестали ждать?
  - en: >
      Cut payment_timeout and retry, with deadline_propagation so that payment gives up when you do.
    ru: >
      Сократи payment_timeout и повторяй, включив deadline_propagation, чтобы оплата сдавалась
      вместе с вами.
explanation:
  en: >
    A share of $share of payments took 2 s, and the rest were quick. A short timeout with retries
    cuts that tail, but the abandoned attempt still charges, so the buyer pays twice. Once payment
    knows the deadline, it drops the attempt that nobody waits for.
  ru: >
    Платежи с вероятностью $share шли 2 с, остальные быстро. Короткий таймаут с повторами срезает
    хвост, но брошенная попытка всё равно списывает деньги, и покупатель платит дважды. Зная
    дедлайн, оплата сама отменяет попытку, которую никто не ждёт.
cures:
  right: {payment_timeout: 0.25, payment_retries: 5, deadline_propagation: on, idempotency_enabled: on}
  wrong: {payment_timeout: 0.25, payment_retries: 5}
  also: [adaptive_timeout]
