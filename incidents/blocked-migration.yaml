title:
  en: A migration queued behind a forgotten transaction
  ru: Миграция встала в очередь за забытой транзакцией
level: 2
pager:
  en: Product pages hang and then fail, and nobody can order. The CPU is idle.
  ru: Страницы товаров зависают и падают, заказать ничего нельзя. Процессор простаивает.
draw: {readers: 4 to 6}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: $readers}
inject:
  - fault: alter-table-queued
causes: [lock-queue]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.7, within: 2}
    readers: {share: 0.7, within: 2}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: requests that fail
      ru: запросы, завершившиеся ошибкой
      check: count(status=503) == 0
    - en: share of the database's capacity in use
      ru: занятая доля ёмкости базы
      check: peak("shop_postgres_connections") / gauge("shop_postgres_max_connections") <= 0.5
hints:
  - en: The pool is full, but payment gets no calls. What are the pool's connections doing?
    ru: Пул занят, но в оплату запросы не идут. Чем заняты соединения пула?
  - en: >
      They wait for a lock. In `stand psql`, read pid, application_name, state, query and
      pg_blocking_pids(pid) from pg_stat_activity, and follow the chain to its head.
    ru: >
      Они ждут блокировку. В `stand psql` прочитай pid, application_name, state, query и
      pg_blocking_pids(pid) из pg_stat_activity и дойди до начала цепочки.
  - en: >
      The head of the chain is idle in a transaction, so it has no statement to cancel. End it with
      pg_terminate_backend(pid).
    ru: >
      В начале цепочки сеанс простаивает в транзакции, и отменять в нём нечего. Заверши его через
      pg_terminate_backend(pid).
explanation:
  en: >
    An analyst read `products` and left the transaction open, which harmed nobody. Then a migration
    asked for an exclusive lock on the table. It waited for the analyst, and every later read waited
    behind it. Cancelling the migration helps for a second, until the pipeline retries it. Prevent
    this with lock_timeout in migrations and idle_in_transaction_session_timeout for people.
  ru: >
    Аналитик прочитал `products` и оставил транзакцию открытой, и это никому не мешало. Затем
    миграция запросила исключительную блокировку таблицы. Она ждала аналитика, а все следующие чтения
    ждали её. Отмена миграции помогает на секунду, пока конвейер не повторит её. Защита:
    lock_timeout в миграциях и idle_in_transaction_session_timeout для людей.
cures:
  right:
    - sql: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'DBeaver'
  wrong:
    - sql: SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'DBeaver'
