title:
  en: A sequence ran out of ids
  ru: В последовательности закончились номера
level: 1
pager:
  en: Every order fails at once. The catalogue and the carts work, and the shop reports ready.
  ru: Каждый заказ сразу падает. Каталог и корзины работают, магазин сообщает, что готов.
draw: {readers: 4 to 6}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: $readers}
inject:
  - fault: sequence-exhausted
causes: [sequence-at-maximum]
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
  - en: The orders never reach payment. Open a failed order's trace and its log line.
    ru: До оплаты заказы не доходят. Открой трейс упавшего заказа и его строку лога.
  - en: The field storage_error names a sequence. Find it in pg_sequences with `stand psql`.
    ru: В поле storage_error названа последовательность. Найди её в pg_sequences через `stand psql`.
  - en: Run ALTER SEQUENCE order_items_id_seq NO MAXVALUE. Do not restart it, because its ids are in use.
    ru: >
      Выполни ALTER SEQUENCE order_items_id_seq NO MAXVALUE. Не начинай её заново: её номера уже
      заняты.
explanation:
  en: >
    The sequence of the order lines reached its maximum, so every order's INSERT failed. RESTART or
    CYCLE only changes the error to a duplicate key, and then needs setval. Here the column is a
    bigint, so raising the maximum is enough. With a 32-bit column the table must be rewritten, which
    takes hours: alert long before the limit.
  ru: >
    Последовательность строк заказа достигла максимума, и INSERT каждого заказа падал. RESTART или
    CYCLE лишь меняют ошибку на дубликат ключа, после чего нужен setval. Здесь столбец имеет тип
    bigint, и достаточно поднять максимум. При 32-битном столбце таблицу придётся переписывать
    часами, поэтому алерт нужен задолго до предела.
cures:
  right:
    - sql: >-
        ALTER SEQUENCE order_items_id_seq NO MAXVALUE;
        SELECT setval('order_items_id_seq', max(id)) FROM order_items
  wrong:
    - sql: ALTER SEQUENCE order_items_id_seq RESTART
