title:
  en: Backoff with and without jitter
  ru: Пауза с джиттером и без него
story:
  en: >
    Thirty orders fail at the same moment, and each retries after a pause of eight seconds. Then
    each waits a random part of that pause. Over how long a time do the retries reach payment?
  ru: >
    Тридцать заказов получают ошибку одновременно, и каждый повторяет попытку после паузы в восемь
    секунд. Затем каждый ждёт случайную долю этой паузы. За какое время повторы дойдут до оплаты?
debrief:
  en: >
    Thirty orders fail at the same moment, wait the same eight seconds, and reach payment again as
    one spike. Backoff only delayed the spike. With jitter, each order waits a random part of the
    delay, and the retries are spread over time.
  ru: >
    Тридцать заказов получают ошибку в один момент, ждут одни и те же восемь секунд и снова приходят
    в оплату одним всплеском. Пауза лишь отложила всплеск. С джиттером каждый ждёт свою долю паузы,
    и повторы распределяются по времени.
proves: [retry_jitter]
setup:
  fail_rate: 1
  payment_retries: 1
  retry_backoff_ms: 8000
  retry_backoff_max_ms: 8000
  db_pool_min: 30
  db_pool_max: 30
load: {scenario: checkout, herd: 30}
plot:
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: the pool opens
    seconds: 20
    load: none
    until: gauge("shop_db_pool_size") == db_pool_min
  - name: no jitter
    seconds: 8
    ask: [seconds over which the retries are spread]
    expect:
      # An order gets its response right after its retry, so the responses show when the retries were sent.
      seconds over which the retries are spread: percentile(90, "order") - percentile(10, "order") < 0.4 * retry_backoff_ms / 1000
  - name: full jitter
    seconds: 8
    set: {retry_jitter: full}
    expect:
      seconds over which the retries are spread: percentile(90, "order") - percentile(10, "order") > 0.4 * retry_backoff_ms / 1000
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
