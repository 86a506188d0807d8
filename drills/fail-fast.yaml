title:
  en: A limit on the queue for the pool
  ru: Предел очереди за соединением
story:
  en: >
    The database is slow, and more requests arrive than the pool can serve. A request waits for a
    connection for at most db_pool_timeout, 5 s. Then the queue's length gets a limit. How long does
    a request wait for its rejection?
  ru: >
    База тормозит, и запросов приходит больше, чем пропускает пул. Запрос ждёт соединения не дольше
    db_pool_timeout, то есть 5 с. Затем длину очереди ограничивают. Сколько запрос ждёт отказа?
debrief:
  en: >
    The database is slow and the queue for a connection is too long, but each request waits in it
    for five seconds before it fails. With a limit on the queue, excess requests are rejected
    immediately, and admitted requests get a response sooner.
  ru: >
    База тормозит, очередь за соединением безнадёжна, но каждый запрос стоит в ней пять секунд и
    только потом получает ошибку. Если ограничить очередь, лишним отказывают сразу, а принятые
    получают ответ быстрее.
proves: [db_pool_max_waiting, db_delay_ms]
setup: {db_delay_ms: 1000}
load: {scenario: product, rate: 20}
plot:
  waiting for a connection: gauge("shop_db_pool_waiting")
  served per second: goodput()
phases:
  - name: unbounded queue
    seconds: 3
    expect:
      seconds per rejection: percentile(50, status=503, detail="database pool timeout") ~ db_pool_timeout
  - name: bounded queue
    seconds: 4
    set: {db_pool_max_waiting: 5}
    ask: [seconds per rejection]
    expect:
      seconds per rejection: percentile(50, status=503, detail="database busy") < db_pool_timeout / 20
      longest queue: peak("shop_db_pool_waiting") == db_pool_max_waiting
      pool timeouts: count(detail="database pool timeout") == 0
      seconds per success: percentile(50, status=200) < 2.5 * db_delay_ms / 1000
