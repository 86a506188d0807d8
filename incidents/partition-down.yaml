title:
  en: Every buyer was on the partition that was down
  ru: Все покупатели оказались на упавшем разделе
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
fault: {down_shard: 1}
causes: [partition-down]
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
  - en: >
      Let calls through, and every one fails. But payment has several partitions, and the shop uses
      one.
    ru: >
      Пропусти вызовы, и упадут все до одного. Но разделов у оплаты несколько, а магазин
      пользуется одним.
  - en: Spread the buyers over more shards, so that only one shard is lost. Raise shards.
    ru: >
      Распредели покупателей по нескольким шардам через shards: потеряется только один.
explanation:
  en: >
    Payment's first partition was down, and with one shard every buyer was on it. The breaker was
    right to be open: each probe failed, unlike after an outage that is over. With eight shards,
    each with its own breaker, the same fault costs one buyer in eight.
  ru: >
    Первый раздел оплаты не работал, а при одном шарде на нём были все покупатели. Выключатель
    разомкнулся по делу: каждый пробный вызов падал, чего не бывает после прошедшего сбоя. При
    восьми шардах со своими выключателями тот же сбой задевает одного из восьми.
cures:
  right: {shards: 8}
  wrong: {breaker_open_seconds: 1}
  also: [breaker_open_seconds]
