title:
  en: A timeout was converted to the wrong unit
  ru: Таймаут перевели не в те единицы
level: 1
pager:
  en: Almost every checkout fails, and buyers say that their cards were charged anyway.
  ru: Почти все заказы падают, а покупатели пишут, что деньги всё равно списали.
draw: {timeout: 0.003 to 0.008}
load:
  buyers: {scenario: checkout, rate: 4}
  readers: {scenario: product, rate: 4}
inject:
  - push: {set: {mail_mode: queue}, origin: config-sync, note: Send order confirmations}
  - at: 1
    push: {set: {db_pool_timeout: 4}, origin: dba, note: Align the pool wait with the SLO}
  - at: 3
    push:
      set: {payment_timeout: $timeout, shutdown_grace: 8}
      origin: config-sync
      note: Import the limits from the shared template
  - at: 4
    push: {set: {session_ttl: 7200}, origin: checkout, note: Keep buyers logged in longer}
causes: [timeout-too-short]
objective:
  serve:
    buyers: {share: 0.85, within: 2}
  paid: 0.8
  confirmed: 0.8
  max_changes: 4
  expect:
    - en: confirmations sent
      ru: отправленные подтверждения
      check: metric("shop_mail_total", result="sent") >= 1
hints:
  - en: Open the trace of a failed order. How long did each payment attempt last?
    ru: Открой трейс упавшего заказа. Сколько длилась каждая попытка оплаты?
  - en: The provider responds as usual, but the shop gives up first. Read `stand history`.
    ru: Провайдер отвечает как обычно, но магазин сдаётся раньше. Прочитай `stand history`.
  - en: payment_timeout is in seconds. Revert only the change that set it.
    ru: payment_timeout задаётся в секундах. Отмени только то изменение, которое его задало.
explanation:
  en: >
    An import divided a timeout in seconds by 1000 and set payment_timeout to $timeout. A payment takes
    50 ms, so every attempt timed out, and the provider completed each one. The latest change was
    harmless, and the first one turned on the confirmations, so reverting everything is no repair.
    Put the unit in a setting's name, and compare a new value with the measured latency.
  ru: >
    При импорте таймаут в секундах поделили на 1000, и payment_timeout стал равен $timeout. Оплата
    занимает 50 мс, поэтому каждая попытка падала по таймауту, а провайдер каждую доводил до конца.
    Последнее изменение безвредно, а первое включило письма, так что отменять всё подряд нельзя.
    Пиши единицу в имени настройки и сверяй новое значение с измеренной задержкой.
cures:
  right: [{revert: payment_timeout}]
  wrong: [{revert: session_ttl}]
  also: [payment_timeout]
