title:
  en: Some payments never answered
  ru: Часть платежей зависала
level: 2
pager:
  en: Checkout takes seconds, and buyers are leaving.
  ru: Оформление заказа занимает секунды, покупатели уходят.
draw: {share: 0.45 to 0.50}
setup: {payment_timeout: 3, payment_retries: 1, mail_mode: inline}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {hang_rate: $share}
causes: [payment-hangs]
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
      A slow attempt lasts exactly as long as the timeout, whatever that is, and no money goes
      missing.
    ru: Медленная попытка длится ровно столько, каков таймаут, и деньги при этом не пропадают.
  - en: >
      A good attempt takes under 0.1 s. Bring payment_timeout close to that, and allow more retries.
    ru: >
      Удачная попытка занимает меньше 0,1 с. Приблизь к этому payment_timeout и разреши больше
      повторов.
explanation:
  en: >
    A share of $share of payments hung and charged nothing. Each cost a whole timeout and held a
    connection for it. Latency had a plateau at the timeout, and money without an order did not
    grow, which distinguishes this from a tail or a lost reply. More retries do not help until each
    attempt is short.
  ru: >
    Платежи с вероятностью $share зависали, ничего не списав. Каждый стоил целого таймаута и столько
    же держал соединение. Задержка стояла «полкой» на таймауте, а денег без заказа не прибавлялось:
    этим зависание отличается от хвоста и от потерянного ответа. Повторы не помогут, пока каждый из
    них долгий.
cures:
  right: {payment_timeout: 0.25, payment_retries: 5, idempotency_enabled: on}
  wrong: {payment_retries: 5}
  also: [deadline_propagation, adaptive_timeout]
