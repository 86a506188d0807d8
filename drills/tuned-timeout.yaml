title:
  en: Tuning the timeout and the retries
  ru: Подбираем таймаут и число повторов
story:
  en: >
    Payment hangs. The shop has a long timeout and retries three times. Then both are lowered. The
    pool has five connections. For how long does an order hold its connection, and what happens to
    the catalogue?
  ru: >
    Оплата зависла. У магазина длинный таймаут, и он повторяет попытку три раза. Затем и то и другое
    уменьшают. В пуле пять соединений. Как долго заказ держит соединение и что станет с каталогом?
debrief:
  en: >
    Payment hangs. With a long timeout and three retries, each order holds a connection for eight
    seconds, the pool is exhausted and the catalogue fails. With one second and one retry, the
    orders still fail, but in two seconds. By Little's law they no longer fill the pool.
  ru: >
    Оплата зависла. При щедром таймауте и трёх повторах каждый заказ держит соединение восемь
    секунд, пул кончается, и каталог падает. С таймаутом в секунду и одним повтором заказы
    по-прежнему не проходят, но уже за две секунды и, по закону Литтла, больше не занимают весь пул.
proves: [payment_retries, payment_timeout, hang_rate]
setup: {hang_rate: 1, db_pool_timeout: 1, payment_timeout: 2}
load:
  buyers: {scenario: checkout, rate: 1.5}
  readers: {scenario: product, rate: 10}
plot:
  connections in use: mean("shop_db_pool_size") - mean("shop_db_pool_available")
  catalogue errors per second: rate("product", status="failed")
phases:
  - name: long timeout
    seconds: 6
    expect:
      seconds that an order holds a connection: percentile(50, "order", status=504) ~ (1 + payment_retries) * payment_timeout
      share of catalogue reads that fail once the pool is exhausted: share("product", status=503, sent_since=4) > 0.9
  - name: tuned
    seconds: 8
    set: {payment_timeout: 1, payment_retries: 1}
    expect:
      seconds that an order holds a connection: percentile(50, "order", status=504) ~ (1 + payment_retries) * payment_timeout
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
      catalogue errors: count("product", status="failed") == 0
