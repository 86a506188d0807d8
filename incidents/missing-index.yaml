title:
  en: A cleanup dropped an index that was in use
  ru: При уборке удалили нужный индекс
level: 2
pager:
  en: Buyers say that their order history has become slow. The database's CPU usage has jumped.
  ru: Покупатели жалуются, что история заказов стала медленной. Загрузка процессора базы выросла.
draw: {readers: 4 to 6}
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: list, rate: $readers}
  customers: {scenario: history, rate: 1}
inject:
  - fault: dropped-index
causes: [index-dropped]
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
  - en: Open a trace of GET /api/orders. It always had many statements. Which ones are slow now?
    ru: Открой трейс GET /api/orders. Запросов в нём всегда было много. Какие из них замедлились?
  - en: >
      The PostgreSQL dashboard shows which table is scanned. In `stand psql`, run EXPLAIN on the slow
      statement, and describe its table with \d.
    ru: >
      На дашборде PostgreSQL видно, какая таблица читается целиком. В `stand psql` выполни EXPLAIN
      для медленного запроса и посмотри его таблицу через \d.
  - en: Run CREATE INDEX CONCURRENTLY ON order_items (order_id).
    ru: Выполни CREATE INDEX CONCURRENTLY ON order_items (order_id).
explanation:
  en: >
    Somebody dropped the index on order_items (order_id), because it looked unused. Each of the 20
    statements that read an order's lines then scanned 400,000 rows. Turning off the N+1 leaves one
    such scan, and the well-known missing index on orders (user_id) was not what changed.
    CONCURRENTLY builds the index without blocking new orders.
  ru: >
    Кто-то удалил индекс на order_items (order_id), решив, что он не используется. После этого каждый
    из 20 запросов строк заказа читал 400 000 строк. Без N+1 остаётся одно такое чтение, а известное
    отсутствие индекса на orders (user_id) было и раньше. CONCURRENTLY строит индекс, не блокируя
    новые заказы.
cures:
  right:
    - sql: CREATE INDEX CONCURRENTLY ON order_items (order_id)
  wrong: {bug_n_plus_one: off}
  also: [bug_n_plus_one]
