title:
  en: The load balancer reset idle connections
  ru: Балансировщик сбрасывал простаивающие соединения
level: 2
pager:
  en: >
    On a quiet night, every second order fails at once. The provider says that it has had no errors.
  ru: Тихой ночью каждый второй заказ сразу падает. Провайдер уверяет, что у него ошибок не было.
draw: {idle: 0.12 to 0.20}
setup: {payment_retries: 0}
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 4}
inject:
  - fault: {name: idle-reset, idle_seconds: $idle}
causes: [connections-reset]
objective:
  max_changes: 4
  seconds: 6
  serve:
    buyers: {share: 0.8, within: 2}
  confirmed: 0.8
  expect:
    - en: failed payment attempts
      ru: неудачные попытки оплаты
      check: metric("shop_payment_requests_total", result="error") == 0
hints:
  - en: >
      Compare the shop's payment attempts with the requests that payment has counted. Then read all
      the fields of a failed order's log record.
    ru: >
      Сравни попытки оплаты у магазина с запросами, которые насчитала оплата. Затем прочитай все поля
      записи лога об упавшем заказе.
  - en: >
      The connection is reset in a millisecond, before payment sees the request. The attempt after
      a failed one works, because it opens a new connection.
    ru: >
      Соединение сбрасывается за миллисекунду, и оплата запроса не видит. Следующая попытка проходит,
      потому что открывает новое соединение.
  - en: >
      Something on the way forgets idle connections before the shop does. Stop reusing them:
      `stand provider set --keep-alive 0`.
    ru: >
      Что-то по пути забывает простаивающие соединения раньше магазина. Перестань использовать их
      повторно: `stand provider set --keep-alive 0`.
explanation:
  en: >
    The provider's load balancer forgot a connection after $idle s of idleness, and the shop reused
    one for 15 s. The next request on it got RST and never reached payment. Under heavy traffic no
    connection is idle, so this appears at night. Retries hide it, but the shop cannot know that a
    reset request charged nothing. A client's keep-alive must be shorter than every idle timeout on
    the way.
  ru: >
    Балансировщик провайдера забывал соединение после $idle с простоя, а магазин использовал его ещё
    15 с. Следующий запрос получал RST и до оплаты не доходил. При плотном трафике соединения не
    простаивают, поэтому такое случается ночью. Повторы это скрывают, но магазин не знает, списал ли
    деньги сброшенный запрос. Keep-alive клиента должен быть короче любого таймаута простоя на пути.
cures:
  right:
    - provider: {keep_alive_seconds: 0}
  wrong: {payment_retries: 3}
  also: [payment_retries, idempotency_enabled]
