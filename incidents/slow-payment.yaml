title:
  en: Slow payment starved the catalogue
  ru: Медленная оплата оставила каталог без соединений
level: 1
pager:
  en: >
    The catalogue is slow, and some pages do not open at all. The database has no connections to
    spare.
  ru: Каталог тормозит, часть страниц не открывается вовсе. Лишних соединений у базы нет.
draw: {delay: 1900 to 2400}
setup: {cache_ttl: 600}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 16, hot_products: 10, hot_share: 1}
fault: {delay_ms: $delay}
causes: [payment-slow]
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
  - en: Look at how long a payment takes. An order keeps its connection all that time.
    ru: Посмотри, сколько длится платёж. Всё это время заказ держит соединение.
  - en: Limit the orders' part of the pool with bulkhead_orders, or pay outside the transaction.
    ru: Ограничь долю заказов в пуле через bulkhead_orders или плати вне транзакции.
explanation:
  en: >
    Each payment took about $delay ms, and each order held a connection while it waited. Orders
    filled the pool, so the catalogue, which never calls payment, waited for a connection too. The
    sign was payment's own latency: with a slow database it stays low.
  ru: >
    Платёж занимал около $delay мс, и всё это время заказ держал соединение. Заказы заняли весь пул,
    и каталог, которому оплата не нужна, встал за ними в очередь. Признак — задержка самой оплаты:
    при медленной базе она остаётся низкой.
cures:
  right: {bulkhead_orders: 3}
  wrong: {db_pool_timeout: 30}
  also: [checkout_mode]
