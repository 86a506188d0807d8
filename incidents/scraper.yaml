title:
  en: A scraper met a slow database
  ru: Парсер пришёл, когда база тормозила
level: 3
pager:
  en: >
    The catalogue is slow, and some pages do not open at all. The database has no connections to
    spare.
  ru: Каталог тормозит, часть страниц не открывается вовсе. Лишних соединений у базы нет.
draw: {batch: 260 to 280, client: 1 to 400}
load:
  buyers: {scenario: checkout, rate: 1, buyers: 401-900}
  readers: {scenario: product, rate: 4, buyers: 401-900}
  scraper: {scenario: list, rate: 35, buyers: $client}
inject:
  - fault: {name: locking-import, batch_ms: $batch, pause_ms: 0}
causes: [client-flood, database-slow]
objective:
  serve:
    readers: {share: 0.85, within: 1}
  paid: 0.5
  fresh_prices: true
  max_changes: 4
  expect:
    - {en: connections in the pool, ru: соединения в пуле, check: db_pool_max <= 5}
hints:
  - en: The pool is full. Find out who holds its connections, and for how long.
    ru: Пул занят целиком. Выясни, кто держит соединения и как долго.
  - en: >
      Count the shop's log records by route, and then by user_id.
    ru: >
      Посчитай записи лога магазина по маршрутам, а затем по user_id.
  - en: >
      One buyer reads list after list, each read is slow, and lists are not cached. Set rate_limit
      to a few a second.
    ru: >
      Один покупатель листает списки без остановки, каждое чтение долгое, а списки не кэшируются.
      Поставь rate_limit в несколько запросов в секунду.
explanation:
  en: >
    Buyer $client read 35 lists a second, while a price import made each read wait up to $batch ms
    for a table lock. The shop would have survived either. A cache does not help, since it holds
    cards and not lists; a limit for each client stops the one and leaves the rest alone.
  ru: >
    Покупатель $client читал 35 списков в секунду, а из-за импорта цен каждое чтение ждало блокировку
    таблицы до $batch мс. Любую из причин по отдельности магазин бы пережил. Кэш не помогает: в нём
    карточки, а не списки. Лимит на клиента останавливает одного и не трогает остальных.
cures:
  right: {rate_limit: 3}
  wrong: {cache_enabled: on}
