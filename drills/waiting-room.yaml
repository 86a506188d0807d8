title:
  en: A waiting room during a sale
  ru: Зал ожидания во время распродажи
story:
  en: >
    A sale brings eight new buyers per second to a shop that can serve five. Then a waiting room
    admits three per second. Who has to wait, and how fast is the shop for those inside?
  ru: >
    Распродажа приводит восемь новых покупателей в секунду, а магазин справляется с пятью. Затем зал
    ожидания впускает троих в секунду. Кому придётся ждать и как быстро магазин работает для тех,
    кто внутри?
debrief:
  en: >
    A sale brings eight new buyers per second to a shop that can serve five, so every request is
    slow. The waiting room admits three per second and gives the others a position in a queue. The
    queue grows, the shop stays fast, and every buyer is admitted in order of arrival.
  ru: >
    Распродажа приводит восемь новых покупателей в секунду, а магазин справляется с пятью. Внутри
    тормозит у всех. Зал ожидания впускает троих в секунду, а остальным выдаёт место в очереди:
    очередь растёт, магазин работает быстро, и каждый попадает внутрь в порядке прихода.
proves: [waiting_room_rate]
setup: {db_delay_ms: 1000}
load: {scenario: product, rate: 8, buyers: new, retries: 30, retry_pause: 1}
plot:
  buyers in the queue: gauge("shop_waiting_room_line")
  admitted per second: metric_rate("shop_waiting_room_total", result="admitted")
  waiting for a connection: gauge("shop_db_pool_waiting")
phases:
  - name: no waiting room
    seconds: 4
    expect:
      seconds for late arrivals: percentile(50, status=200, sent_since=3) > 2 * db_delay_ms / 1000
  - name: a waiting room
    seconds: 6
    set: {waiting_room_rate: 3}
    do: [flush_redis] # removes the buyers admitted by an earlier run
    ask: [share of late arrivals who must wait, seconds per admitted request]
    expect:
      buyers admitted per second: 0.6 * waiting_room_rate < metric_rate("shop_waiting_room_total", result="admitted", since=1) < 1.4 * waiting_room_rate
      longest queue: peak("shop_waiting_room_line") > 0.5 * (load_rate - waiting_room_rate) * seconds
      position of a late arrival: >
        average("body.position", attempt=1, sent_since=4) > average("body.position", attempt=1, sent_until=3)
      share of late arrivals who must wait: share(attempt=1, sent_since=3, status=503, detail="waiting room") == 1
      buyers admitted: count(status=200) == count(attempt=1)
      seconds per admitted request: percentile(50, status=200) < 1.5 * db_delay_ms / 1000
