title:
  en: Charges were sent to the wrong service
  ru: Списания уходили не в тот сервис
level: 2
pager:
  en: No order can be paid. The provider's status page shows no outage.
  ru: Ни один заказ не удаётся оплатить. На статус-странице провайдера аварий нет.
draw: {delay: 950 to 1100}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 3}
fault: {delay_ms: $delay}
inject:
  - push: {set: {db_pool_max: 20}, origin: dba, note: Size the pool for the card checks}
  - at: 3
    push:
      set: {deadline_propagation: on, payment_upstream: shop}
      origin: config-sync
      note: Merge the routing settings of all environments
  - at: 4
    push: {set: {retry_on: transient}, origin: checkout, note: Retry only temporary failures}
  - at: 5
    push: {set: {payment_timeout: 5}, origin: config-sync, note: Align the timeout with the SLO}
causes: [wrong-upstream]
objective:
  serve:
    buyers: {share: 0.85, within: 2.5}
  paid: 0.8
  confirmed: 0.8
  max_changes: 4
  expect:
    - en: share of requests that succeed
      ru: доля успешных запросов
      check: share(status="ok", sent_since=0, sent_until=4) >= 0.95
hints:
  - en: Compare the shop's payment attempts with the requests that the provider receives.
    ru: Сравни попытки оплаты у магазина с запросами, которые получает провайдер.
  - en: The provider receives nothing. In a failed order's trace, which service responds to /pay?
    ru: Провайдер ничего не получает. Какой сервис отвечает на /pay в трейсе упавшего заказа?
  - en: Find payment_upstream in `stand history`, and revert only that change.
    ru: Найди payment_upstream в `stand history` и отмени только это изменение.
explanation:
  en: >
    A merge of routing settings pointed payment_upstream at the shop itself, which responded with 404.
    The provider saw no traffic, so it reported no errors. Its usual $delay ms needs the larger
    pool of the first change, so reverting everything exhausts the pool. When a caller and its
    dependency disagree about errors, check that they are talking to each other.
  ru: >
    При слиянии настроек маршрутизации payment_upstream указал на сам магазин, и тот отвечал 404.
    Провайдер не видел трафика и потому не видел ошибок. Его обычным $delay мс нужен увеличенный
    пул из первого изменения, так что отмена всего исчерпает пул. Если клиент и зависимость
    расходятся в числе ошибок, проверь, друг с другом ли они говорят.
cures:
  right: [{revert: payment_upstream}]
  wrong: [{revert: retry_on}]
  also: [payment_upstream]
