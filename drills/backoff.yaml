title:
  en: Exponential backoff with a cap
  ru: Экспоненциальная пауза с верхним пределом
story:
  en: >
    Payment is down, and the shop retries three times. First it retries immediately. Then it pauses
    before each retry, doubling the pause each time, and then the pause gets a cap. How long does an
    order spend in pauses?
  ru: >
    Оплата не работает, и магазин повторяет попытку три раза. Сначала он повторяет сразу. Затем
    делает перед каждым повтором паузу и каждый раз её удваивает, а потом у паузы появляется верхний
    предел. Сколько времени заказ проводит в паузах?
debrief:
  en: >
    Four immediate attempts all meet the same fault. With backoff, each delay is twice the previous
    one, which gives payment time to recover, and a cap limits the longest delay. The buyer waits
    longer, and the order holds its connection for the whole time.
  ru: >
    Четыре попытки подряд застают один и тот же сбой. Если каждая пауза вдвое длиннее предыдущей,
    оплата успевает восстановиться, а верхний предел не даёт паузам расти без конца. Покупатель ждёт
    дольше, и всё это время заказ держит соединение с базой.
proves: [retry_backoff_ms, retry_backoff_max_ms]
setup: {fail_rate: 1, delay_ms: 0, db_pool_max: 10}
load: {scenario: checkout, rate: 2}
plot:
  median order, seconds: percentile(50, "order")
phases:
  - name: no pause
    seconds: 2
    expect:
      seconds of backoff per order: metric("shop_retry_pause_seconds_sum") / count("order") == 0
  - name: doubling
    seconds: 2
    set: {retry_backoff_ms: 250}
    expect:
      seconds of backoff per order: metric("shop_retry_pause_seconds_sum") / count("order") ~ (1 + 2 + 4) * retry_backoff_ms / 1000
      seconds that the quickest order took: lowest("seconds", "order") > 6.9 * retry_backoff_ms / 1000
  - name: capped
    seconds: 2
    set: {retry_backoff_max_ms: 400}
    expect:
      seconds of backoff per order: metric("shop_retry_pause_seconds_sum") / count("order") ~ (retry_backoff_ms + 2 * retry_backoff_max_ms) / 1000
