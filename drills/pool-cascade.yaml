title:
  en: Slow payment and a shared pool
  ru: Медленная оплата и общий пул
story:
  en: >
    An order holds a database connection while it waits for payment, and a pool of five serves every
    route. Payment slows to two seconds. The catalogue never calls payment. How many orders can the
    shop serve, and what happens to the catalogue?
  ru: >
    Пока заказ ждёт оплату, он держит соединение с базой, а пул из пяти соединений общий для всех
    маршрутов. Оплата замедляется до двух секунд. Каталог оплату не вызывает. Сколько заказов сможет
    обслужить магазин и что станет с каталогом?
debrief:
  en: >
    An order holds a database connection while it waits for payment, and one pool of five serves
    every route. At two seconds per payment, the pool can serve 2.5 orders per second. More arrive,
    so a queue grows. The catalogue never calls payment, but it waits in that queue and times out.
  ru: >
    Пока заказ ждёт оплату, он держит соединение с базой, а пул из пяти соединений один на все
    маршруты. При оплате в две секунды пул пропускает 2,5 заказа в секунду. Приходит больше, растёт
    очередь, и каталог, которому оплата вообще не нужна, стоит в ней и получает таймаут.
proves: [delay_ms]
setup: {db_pool_timeout: 1.5}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 5}
plot:
  seconds, p95:
    catalogue: percentile(95, "product")
  requests:
    waiting for the pool: peak("shop_db_pool_waiting")
    catalogue errors per second: rate("product", status="failed")
phases:
  - name: healthy
    seconds: 3
    expect:
      orders paid per second: count("order", status=201) / seconds ~ 8
      catalogue errors: count("product", status="failed") == 0
  - name: slow payment
    seconds: 22
    set: {delay_ms: 2000}
    expect:
      orders per second that the pool can serve: goodput("order", since=2) ~ db_pool_max / (delay_ms / 1000)
      the shortest queue for the pool once it has formed: low("shop_db_pool_waiting", since=4, until=seconds) > 0
      seconds that a failed catalogue read waited: percentile(50, "product", status=503) ~ db_pool_timeout
      share of catalogue reads that fail: share("product", status=503, detail="database pool timeout") > 0.1
  - name: repaired
    seconds: 2
    set: {delay_ms: 50}
    expect:
      failed requests: count(status="failed") == 0
