title:
  en: A stuck export kept VACUUM from cleaning the catalogue
  ru: Зависшая выгрузка не давала VACUUM чистить каталог
level: 3
pager:
  en: >
    Catalogue pages take several times longer than yesterday, at the same traffic. There are no
    errors yet.
  ru: >
    Страницы каталога открываются в несколько раз дольше, чем вчера, при том же трафике. Ошибок пока
    нет.
draw: {readers: 4 to 6}
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: list, rate: $readers}
  customers: {scenario: history, rate: 1}
inject:
  - fault: old-snapshot
causes: [vacuum-blocked]
objective:
  seconds: 6
  serve:
    readers: {share: 0.7, within: 2}
    customers: {share: 0.6, within: 2}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: database work above normal for one order history, in rows
      ru: лишняя работа базы на одну историю заказов, в строках
      check: >-
        (metric("shop_postgres_scanned_rows_total")
        - metric("shop_postgres_scanned_rows_total", table="orders")
        - metric("shop_postgres_scanned_rows_total", table="products"))
        / count("history", status="ok") <= 100000
    - en: database work for one catalogue page, in pages read
      ru: работа базы на одну страницу каталога, в прочитанных страницах
      check: >-
        metric("shop_postgres_page_reads_total", table="products") / count("list", status="ok")
        <= 700
hints:
  - en: >
      The time is in one SELECT, and the shop has the same 10,000 products. See the PostgreSQL
      dashboard.
    ru: >
      Время уходит на один SELECT, а товаров по-прежнему 10 000. Посмотри дашборд PostgreSQL.
  - en: >
      Run VACUUM VERBOSE products in `stand psql`, and read why it removes nothing. Then look for the
      oldest backend_xmin in pg_stat_activity.
    ru: >
      Выполни VACUUM VERBOSE products в `stand psql` и прочитай, почему он ничего не удаляет.
      Затем найди самый старый backend_xmin в pg_stat_activity.
  - en: >
      End the old transaction with pg_terminate_backend(pid), and then run VACUUM (FULL, ANALYZE)
      products.
    ru: >
      Заверши старую транзакцию через pg_terminate_backend(pid), затем выполни VACUUM (FULL,
      ANALYZE) products.
explanation:
  en: >
    An export opened a REPEATABLE READ transaction and hung. It never touched `products` and blocked
    no statement, but VACUUM must keep every row version that its snapshot could see. The stock feed
    kept updating, so the table held 20 dead rows for each live one, and each page read them all. No
    VACUUM helps until the transaction ends. A plain VACUUM then frees the space but leaves the table
    as large; VACUUM FULL shrinks it, and locks it while it runs. Prevent this with
    transaction_timeout and an alert on the oldest transaction.
  ru: >
    Выгрузка открыла транзакцию REPEATABLE READ и зависла. Она не трогала `products` и никого не
    блокировала, но VACUUM обязан хранить все версии строк, которые может видеть её снимок. Остатки
    продолжали обновляться, на каждую живую строку накопилось 20 мёртвых, и каждая страница читала
    их все. Пока транзакция не завершится, никакой VACUUM не поможет. После этого обычный VACUUM
    освободит место, но не уменьшит таблицу; VACUUM FULL сжимает её и на это время блокирует. Защита:
    transaction_timeout и алерт на самую старую транзакцию.
cures:
  right:
    - sql: >-
        SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
        WHERE application_name = 'crm-export'
    - sql: VACUUM (FULL, ANALYZE) products
  wrong:
    - sql: VACUUM (FULL, ANALYZE) products
