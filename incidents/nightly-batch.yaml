title:
  en: A batch job locked rows in the opposite order
  ru: Пакетное задание блокировало строки в обратном порядке
level: 2
pager:
  en: Orders are slow, and some of them fail after about a second. The catalogue is fine.
  ru: Заказы оформляются медленно, часть падает примерно через секунду. Каталог в порядке.
draw: {readers: 3 to 5}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: $readers}
inject:
  - fault: deadlocking-batch
causes: [job-deadlocks]
objective:
  seconds: 8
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
  - en: Payment never sees the failed orders. Read the field storage_error in their log lines.
    ru: До оплаты упавшие заказы не доходят. Прочитай поле storage_error в их строках лога.
  - en: >
      `stand logs postgres` shows both statements of each conflict. Find the other one's role in
      pg_stat_activity.
    ru: >
      `stand logs postgres` показывает оба запроса каждого конфликта. Найди роль второго в
      pg_stat_activity.
  - en: >
      A scheduler restarts the job. Run ALTER ROLE ... NOLOGIN first, and then
      pg_terminate_backend(pid).
    ru: >
      Планировщик перезапускает задание. Сначала выполни ALTER ROLE ... NOLOGIN, затем
      pg_terminate_backend(pid).
explanation:
  en: >
    The bonus job locked all buyers and then the products. An order locks its products and then,
    through a foreign key, its buyer. Each waited for the other until PostgreSQL aborted one, after
    deadlock_timeout. A terminated job was restarted a second later, so its role had to be disabled.
    The lasting fix is one order of locking for everybody, and short batches.
  ru: >
    Задание начисления бонусов блокировало всех покупателей, а затем товары. Заказ блокирует товары,
    а затем, через внешний ключ, покупателя. Они ждали друг друга, пока PostgreSQL не прерывал одного
    из них по deadlock_timeout. Завершённое задание перезапускалось через секунду, поэтому пришлось
    отключить его роль. Настоящее исправление: единый порядок блокировок и короткие пакеты.
cures:
  right:
    - sql: ALTER ROLE loyalty NOLOGIN
    - sql: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'loyalty'
  wrong:
    - sql: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'loyalty'
