title:
  en: Slow reads filled the pool
  ru: Медленное чтение заняло весь пул
level: 1
pager:
  en: >
    The catalogue is slow, and some pages do not open at all. The database has no connections to
    spare.
  ru: Каталог тормозит, часть страниц не открывается вовсе. Лишних соединений у базы нет.
draw: {batch: 2600 to 3000}
setup: {cache_ttl: 600}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 16, hot_products: 10, hot_share: 1}
inject:
  - fault: {name: locking-import, batch_ms: $batch}
causes: [database-slow]
objective:
  serve:
    readers: {share: 0.85, within: 1}
  paid: 0.08
  max_changes: 4
  expect:
    - {en: connections in the pool, ru: соединения в пуле, check: db_pool_max <= 5}
hints:
  - en: The pool is full. Find out who holds its connections, and for how long.
    ru: Пул занят целиком. Выясни, кто держит соединения и как долго.
  - en: >
      Payment is quick. A card's query waits inside the database: see pg_stat_activity. Readers want
      the same few cards.
    ru: >
      Оплата быстрая. Запрос карточки ждёт внутри базы: посмотри pg_stat_activity. Читателям нужны
      одни и те же карточки.
  - en: >
      Another team's import locks the table, and its scheduler restarts it. Keep the cards in Redis
      with cache_enabled.
    ru: >
      Таблицу блокирует чужой импорт, и планировщик его перезапускает. Держи карточки в Redis: включи
      cache_enabled.
explanation:
  en: >
    A price import locked the products table for $batch ms at a time, so reads waited and held the
    pool's connections. It looks like slow payment until you see that payment is quick. A bulkhead
    limits orders, which were not the problem; a cache removes the reads while the import's owners
    change it to lock rows.
  ru: >
    Импорт цен раз за разом блокировал таблицу товаров на $batch мс: чтения ждали и держали
    соединения пула. Похоже на медленную оплату, пока не заметишь, что оплата быстрая. Переборка
    ограничивает заказы, а дело было не в них; кэш снимает само чтение, пока владельцы импорта
    переводят его на блокировки строк.
cures:
  right: {cache_enabled: on, cache_single_flight: on}
  wrong: {bulkhead_orders: 2}
