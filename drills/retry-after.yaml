title:
  en: The provider asks for a pause
  ru: Провайдер просит подождать
story:
  en: >
    Payment has almost stopped and its queue is full, so it responds 503 with "Retry-After: 1". The
    shop first retries every failure, and then only transient ones. How long does it pause before a
    retry?
  ru: >
    Оплата почти встала, её очередь заполнена, и она отвечает 503 с заголовком «Retry-After: 1».
    Сначала магазин повторяет любой сбой, затем только временные. Какую паузу он делает перед
    повтором?
debrief:
  en: >
    Payment has almost stopped and its queue is full, so it responds 503 with "Retry-After: 1". A
    shop that retries every failure sends the next attempt within milliseconds. A shop that reads
    the header waits for one second.
  ru: >
    Оплата почти встала, её очередь заполнена, и она отвечает 503 с заголовком «Retry-After: 1».
    Магазин, который повторяет всё подряд, возвращается через миллисекунды. Магазин, который читает
    ответ, выжидает секунду, как его и просили.
proves: [retry_on, capacity]
# With fail_rate, the abandoned payments in the queue make no charge when the drill restores the capacity.
setup: {capacity: 0.001, fail_rate: 1, db_pool_max: 10}
load: {scenario: checkout, rate: 2}
plot:
  payment's queue: gauge("payment_queue_depth")
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: the queue fills
    seconds: 30
    set: {payment_timeout: 0.1, payment_retries: 15}
    load: {scenario: checkout, rate: 5}
    until: gauge("payment_queue_depth") == 256
  - name: retry at once
    seconds: 3
    set: {payment_timeout: 5, payment_retries: 2}
    ask: [seconds of backoff]
    expect:
      seconds of backoff: metric("shop_retry_pause_seconds_sum") == 0
      share of orders that fail: share("order", status=502) == 1
  - name: honour Retry-After
    seconds: 3
    set: {retry_on: transient}
    expect:
      seconds of backoff before a retry: metric("shop_retry_pause_seconds_sum") / count("order") / payment_retries ~ 1
      seconds that the quickest order took: lowest("seconds", "order") > 0.95 * payment_retries
