title:
  en: Payment failed for a few seconds, just after a harmless deploy
  ru: Оплата отказала на несколько секунд сразу после безобидного деплоя
level: 2
pager:
  en: Buyers cannot pay. Checkout answers with errors; the catalogue is fine.
  ru: >
    Покупатели не могут оплатить заказ: оформление отвечает ошибками. Каталог в порядке.
draw: {seconds: 5 to 8}
setup: {payment_retries: 0}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {fail_rate: 0.9}
fault_seconds: $seconds
inject:
  - deploy: 1.1.0
causes: [payment-recovered]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.85, within: 1}
  paid: 0.8
  confirmed: 0.8
  max_changes: 4
hints:
  - en: A deploy came just before the errors. Did they end, and was the release still running then?
    ru: Прямо перед ошибками был деплой. Закончились ли они, и работал ли тогда тот же релиз?
  - en: Open a failed trace. Which service returned the error, and does the release's diff touch it?
    ru: Открой неудачный трейс. Какой сервис вернул ошибку, и касается ли его diff релиза?
  - en: The provider failed and has recovered by itself. Change nothing.
    ru: Провайдер отказал и восстановился сам. Ничего не меняй.
explanation:
  en: >
    Release 1.1.0 went out, and the payment provider then failed for $seconds seconds. The errors
    began in the provider and ended while the release still ran, so the two only coincided. A
    rollback would have seemed to work, and the team would have searched a good release for a bug.
  ru: >
    Вышел релиз 1.1.0, и сразу после этого платёжный провайдер отказывал $seconds с. Ошибки начались
    у провайдера и закончились при том же релизе, так что это совпадение. Откат выглядел бы как
    лечение, и команда искала бы ошибку в исправном релизе.
cures:
  right: []
  wrong: {payment_timeout: 0.01}
