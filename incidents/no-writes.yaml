title:
  en: The database was left read-only
  ru: Базу оставили в режиме только для чтения
level: 1
pager:
  en: No order goes through, although the catalogue works.
  ru: Ни один заказ не проходит, хотя каталог работает.
draw: {readers: 4 to 6}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: $readers}
inject:
  - fault: writes-disabled
causes: [database-read-only]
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
  - en: Ask /readyz, and read the field storage_error in the log line of a failed order.
    ru: Запроси /readyz и прочитай поле storage_error в строке лога упавшего заказа.
  - en: >
      In `stand psql`, pg_is_in_recovery() tells a replica from a setting, and pg_settings shows
      where a setting comes from.
    ru: >
      В `stand psql` pg_is_in_recovery() отличает реплику от настройки, а pg_settings показывает,
      откуда настройка взялась.
  - en: Run ALTER SYSTEM RESET default_transaction_read_only, and then SELECT pg_reload_conf().
    ru: Выполни ALTER SYSTEM RESET default_transaction_read_only, затем SELECT pg_reload_conf().
explanation:
  en: >
    Somebody turned on default_transaction_read_only with ALTER SYSTEM for maintenance, and never
    turned it off. Managed databases do the same when the disk is nearly full. The setting is in
    postgresql.auto.conf, so a restart keeps it, and SET changes it only for your own session.
  ru: >
    Кто-то включил default_transaction_read_only через ALTER SYSTEM на время работ и не выключил.
    Управляемые базы делают то же самое, когда диск почти заполнен. Настройка хранится в
    postgresql.auto.conf, поэтому переживает перезапуск, а SET меняет её только для твоего сеанса.
cures:
  right:
    - sql: ALTER SYSTEM RESET default_transaction_read_only
    - sql: SELECT pg_reload_conf()
  wrong:
    - sql: SET default_transaction_read_only = off
