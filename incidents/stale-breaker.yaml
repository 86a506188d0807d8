title:
  en: The breaker stayed open after payment recovered
  ru: Оплата ожила, а выключатель остался разомкнут
level: 2
pager:
  en: Buyers cannot pay. Checkout answers with errors; the catalogue is fine.
  ru: >
    Покупатели не могут оплатить заказ: оформление отвечает ошибками. Каталог в порядке.
draw: {rate: 6 to 9}
setup: {breaker_enabled: on, breaker_min_calls: 4, breaker_open_seconds: 600}
load:
  buyers: {scenario: checkout, rate: $rate}
  readers: {scenario: product, rate: 4}
fault: {fail_rate: 1}
fault_seconds: 3
causes: [stale-breaker]
objective:
  serve:
    buyers: {share: 0.7, within: 1}
  paid: 0.65
  confirmed: 0.65
  max_changes: 4
hints:
  - en: The breaker is open, so no call reaches payment. What does that tell you of payment now?
    ru: >
      Выключатель разомкнут, и до оплаты не доходит ни один вызов. Что это говорит о её состоянии
      сейчас?
  - en: An open breaker tells you nothing. Let one call through and see how it ends.
    ru: Разомкнутый выключатель ни о чём не говорит. Пропусти один вызов и посмотри, чем он кончится.
  - en: Payment recovered long ago. Shorten breaker_open_seconds.
    ru: Оплата давно работает. Сократи breaker_open_seconds.
explanation:
  en: >
    Payment failed for a few seconds and recovered, but the breaker was set to stay open for ten
    minutes. An open breaker hides the state of what it guards: an outage that is over and one that
    goes on look the same until a probe gets through.
  ru: >
    Оплата не работала несколько секунд и восстановилась, но выключатель был настроен на десять
    минут. Разомкнутый выключатель скрывает состояние того, что защищает: прошедший сбой не
    отличить от идущего, пока не пройдёт пробный вызов.
cures:
  right: {breaker_open_seconds: 1}
  wrong: {payment_retries: 10}
  also: [breaker_enabled]
