title:
  en: The provider's complaint was about another shop
  ru: Жалоба провайдера относилась к другому магазину
level: 1
pager:
  en: >
    Support heard that checkout answers with errors, and the payment provider complains that we
    call it too often.
  ru: >
    Поддержка слышала, что оформление отвечает ошибками, а платёжный провайдер жалуется, что мы
    обращаемся к нему слишком часто.
setup: {db_pool_timeout: 10}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
causes: [no-fault]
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
  - en: The page is a report, not a measurement. Which signal would confirm it?
    ru: Сообщение на пейджере — это чужие слова, а не измерение. Какой сигнал их подтвердил бы?
  - en: Compare the payment attempts with the orders, and look for a failed request in the logs.
    ru: Сравни число попыток оплаты с числом заказов и поищи в логах неудачный запрос.
  - en: Every signal is normal. Say so, and change nothing.
    ru: Все сигналы в норме. Так и ответь, и ничего не меняй.
explanation:
  en: >
    Nothing was broken: no order failed, and each one made a single payment attempt. The first step
    of any incident is to confirm the symptom in your own telemetry. A change made without that has
    only risk: a tighter timeout here would have failed healthy payments.
  ru: >
    Ничего не сломалось: ни один заказ не упал, и на каждый приходилась одна попытка оплаты. Первый
    шаг любого инцидента — подтвердить симптом по своей телеметрии. Изменение без этого несёт только
    риск: короткий таймаут здесь сломал бы исправные платежи.
cures:
  right: []
  wrong: {payment_timeout: 0.01}
