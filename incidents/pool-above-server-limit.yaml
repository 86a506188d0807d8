title:
  en: A larger pool exceeded the server's connection limit
  ru: Увеличенный пул превысил лимит соединений сервера
level: 3
pager:
  en: Every few seconds a batch of checkouts fails at once. Between these moments all is well.
  ru: Каждые несколько секунд разом падает пачка заказов. В промежутках всё в порядке.
draw: {pool: 60 to 90}
setup: {db_pool_max: 10, db_pool_timeout: 10}
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 3}
  subscribers: {scenario: checkout, herd: 50, every: 5}
fault: {delay_ms: 500}
inject:
  - fault: {name: shared-server, budget: 22}
  - push: {set: {mail_mode: queue}, origin: config-sync, note: Send order confirmations}
  - at: 3
    push: {set: {db_pool_max: $pool}, origin: dba, note: Stop the queueing after each newsletter}
  - at: 4
    push: {set: {payment_timeout: 5, payment_retries: 2}, origin: checkout, note: Align with the SLO}
  - at: 5
    push: {set: {shed_max_in_flight: 300}, origin: config-sync, note: Apply the platform defaults}
causes: [pool-too-large]
objective:
  seconds: 5
  serve:
    readers: {share: 0.7, within: 6}
  confirmed: 0.8
  max_changes: 4
  expect:
    - en: share of requests that succeed
      ru: доля успешных запросов
      check: share(status="ok", sent_since=0, sent_until=5) >= 0.95
    - en: confirmations sent
      ru: отправленные подтверждения
      check: metric("shop_mail_total", result="sent") >= 1
hints:
  - en: The failed requests are quick. Read the field storage_error of their log lines.
    ru: Упавшие запросы быстрые. Прочитай поле storage_error в их строках лога.
  - en: >
      In `stand psql`, count pg_stat_activity by application_name and compare with max_connections.
      The other services stay within their roles' limits. Whose count has grown?
    ru: >
      В `stand psql` посчитай pg_stat_activity по application_name и сравни с max_connections.
      Другие сервисы держатся в пределах лимитов своих ролей. У кого число выросло?
  - en: A burst can wait in the pool, but the server rejects it. Revert only the change of db_pool_max.
    ru: В пуле всплеск может подождать, а сервер ему отказывает. Отмени только изменение db_pool_max.
explanation:
  en: >
    The server is shared, and the other services' pools leave the shop about 22 connections. With
    db_pool_max at 10, a burst of orders waited in the pool and succeeded. At $pool, each order opened
    a connection, and PostgreSQL rejected those above max_connections. The sum of pool size × worker
    processes over all services must stay below that limit, and a pool is a queue in front of it.
  ru: >
    Сервер общий, и пулы других сервисов оставляют магазину около 22 соединений. При db_pool_max 10
    всплеск заказов ждал в пуле и проходил. При $pool каждый заказ открывал соединение, и PostgreSQL
    отклонял всё сверх max_connections. Сумма «размер пула × число процессов» по всем сервисам должна
    быть меньше этого лимита, а пул — это очередь перед ним.
cures:
  right: [{revert: db_pool_max}]
  wrong: [{revert: shed_max_in_flight}]
  also: [db_pool_max]
