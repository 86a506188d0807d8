title:
  en: Payment and the database were both slow
  ru: Тормозили и оплата, и база
level: 3
pager:
  en: >
    The catalogue is slow, and some pages do not open at all. The database has no connections to
    spare.
  ru: Каталог тормозит, часть страниц не открывается вовсе. Лишних соединений у базы нет.
draw: {payment: 1900 to 2400, batch: 2600 to 3000}
setup: {cache_ttl: 600}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 16, hot_products: 10, hot_share: 1}
fault: {delay_ms: $payment}
inject:
  - fault: {name: locking-import, batch_ms: $batch}
causes: [payment-slow, database-slow]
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
  - en: Cure the cause that you see, and look again. Is a card quick once it has a connection?
    ru: >
      Вылечи ту причину, которую видишь, и посмотри снова. Быстро ли читается карточка, получив
      соединение?
  - en: >
      Take payment out of the transaction with checkout_mode, and cards out of the pool with
      cache_enabled.
    ru: Вынеси оплату из транзакции через checkout_mode, а карточки из пула через cache_enabled.
explanation:
  en: >
    Payments took about $payment ms, and a price import locked the products table for $batch ms at a
    time. Either alone fills the pool. The cure of one changes little, which is the sign of a second
    cause rather than of a wrong cure.
  ru: >
    Платежи шли около $payment мс, а импорт цен раз за разом блокировал таблицу товаров на $batch мс.
    Чтобы занять пул, хватило бы любой из причин. Лечение одной мало что меняет: это признак второй
    причины, а не ошибки в лечении.
cures:
  right: {checkout_mode: two_phase, cache_enabled: on, cache_single_flight: on}
  wrong: {checkout_mode: two_phase}
  also: [bulkhead_orders]
