title:
  en: Payment charged, and its reply was lost
  ru: Оплата списывала деньги, а ответ терялся
level: 2
pager:
  en: Support says that buyers are being charged twice. Almost every order succeeds.
  ru: Поддержка сообщает о двойных списаниях. Почти все заказы при этом успешны.
draw: {share: 0.35 to 0.42}
setup: {payment_timeout: 0.4}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {lose_reply_rate: $share}
causes: [replies-lost]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.8, within: 1.5}
  paid: 0.75
  confirmed: 0.75
  max_changes: 4
  expect:
    - en: duplicate charges
      ru: повторные списания
      check: ledger("duplicate_charges") == 0
hints:
  - en: Compare attempts with orders, and watch the money without an order.
    ru: Сравни попытки с заказами и последи за деньгами без заказа.
  - en: >
      Attempts that time out have charged all the same. Does a longer timeout ever bring their
      answer?
    ru: >
      Попытки, кончившиеся таймаутом, всё равно списали деньги. Приходит ли ответ, если ждать
      дольше?
  - en: A retry has to be safe. Switch on idempotency_enabled.
    ru: Повтор должен быть безопасным. Включи idempotency_enabled.
explanation:
  en: >
    A share of $share of payments charged and never answered. The shop saw a timeout and paid again.
    No timeout is long enough for a reply that is lost; a key for each order lets payment see that a
    retry is a repeat.
  ru: >
    Платежи с вероятностью $share списывали деньги и не отвечали. Магазин видел таймаут и платил
    снова. Потерянного ответа не дождаться ни с каким таймаутом; по ключу заказа оплата узнаёт
    повтор и не списывает второй раз.
cures:
  right: {idempotency_enabled: on}
  wrong: {payment_timeout: 1}
