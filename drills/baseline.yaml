title:
  en: A healthy shop, and Little's law
  ru: Исправный магазин и закон Литтла
story:
  en: >
    Learn the normal state before you break anything. A visit is five requests, including an order.
    Then payment becomes slow. Little's law relates the number of orders in progress to their
    arrival rate and their duration. How many orders are in the shop at once?
  ru: >
    Прежде чем ломать, запомни, как выглядит норма. Визит состоит из пяти запросов, среди них заказ.
    Затем оплата замедляется. Закон Литтла связывает число заказов в работе с их потоком и
    длительностью. Сколько заказов находится в магазине одновременно?
debrief:
  en: >
    Learn the normal state before you break anything: no errors, one payment attempt per order, no
    request waiting for the pool. Then payment slows to one second. Nothing fails, but more orders
    are in progress at once. Little's law gives their number: arrivals per second times the seconds
    that each takes.
  ru: >
    Прежде чем ломать, запомни, как выглядит норма: ошибок нет, на заказ одна попытка оплаты, пул
    никто не ждёт. Затем оплата замедляется до секунды. Ничего не падает, но заказы копятся внутри
    магазина, а сколько их там, говорит закон Литтла: поток в секунду, умноженный на время
    пребывания.
proves: [delay_ms]
sample_seconds: 0.25
setup: {db_pool_max: 25, db_pool_min: 15}
plot:
  requests in progress: mean("http_requests_in_progress")
phases:
  - name: healthy
    seconds: 4
    load: {scenario: mix, rate: 5}
    expect:
      requests per second, with five per visit: count() / seconds ~ 5 * load_rate
      failed requests: count(status="failed") == 0
      payment attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1
      peak requests waiting for the pool: peak("shop_db_pool_waiting") == 0
  - name: slow payment
    seconds: 10
    set: {delay_ms: 1000}
    load: {scenario: checkout, rate: 10}
    expect:
      seconds per order: average("seconds", "order") ~ delay_ms / 1000
      orders in progress, by Little's law: mean("http_requests_in_progress", since=2) ~ load_rate * delay_ms / 1000
      failed requests: count(status="failed") == 0
