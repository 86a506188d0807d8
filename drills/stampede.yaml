title:
  en: A crowd reads an expired card
  ru: Толпа читает истёкшую карточку
story:
  en: >
    A popular card expires while slow orders hold the pool, and a crowd of readers arrives at once.
    Then the same happens with single flight. How many queries reach the database?
  ru: >
    Популярная карточка истекает, пока пул занят медленными заказами, и за ней разом приходит толпа
    читателей. Затем то же происходит с объединением запросов. Сколько запросов дойдёт до базы?
debrief:
  en: >
    A popular card expires while slow orders hold the pool. Until the first read returns, every
    reader misses and sends the same query to the database. With single flight, the first reader
    sends the query and the others share its result.
  ru: >
    Популярная карточка истекает, пока пул занят медленными заказами. До конца первого чтения каждый
    читатель получает промах и задаёт базе один и тот же вопрос. Если объединять запросы, спрашивает
    первый, а остальные получают его ответ.
proves: [cache_single_flight]
setup: {cache_enabled: 1, cache_ttl: 2, delay_ms: 6000, db_pool_max: 2, db_pool_timeout: 15}
load:
  orders: {scenario: checkout, herd: 2}
  readers: {scenario: product, herd: 200, hot_products: 1, hot_share: 1, start: 2}
plot:
  waiting for a connection: gauge("shop_db_pool_waiting")
  database reads per second: metric_rate("shop_db_statements_total", kind="card")
phases:
  - name: no single flight
    seconds: 3
    expect:
      database reads: metric("shop_db_statements_total", kind="card") ~ count("product")
  - name: the card expires again
    seconds: 1
    load: none
  - name: single flight
    seconds: 3
    set: {cache_single_flight: 1}
    ask: [database reads]
    expect:
      database reads: metric("shop_db_statements_total", kind="card") == 1
      readers who joined another reader's query: metric("shop_single_flight_joined_total") ~ count("product") - 1
      share of readers served: share("product", status=200) == 1
