title:
  en: Timeouts and a deadline
  ru: Таймауты и дедлайн
story:
  en: >
    Payment hangs. Each attempt has a timeout, and the shop retries three times. Then the order gets
    a deadline, and then more retries. How long does the buyer wait?
  ru: >
    Оплата зависла. У каждой попытки есть таймаут, и магазин повторяет её три раза. Затем заказу
    задают дедлайн, а потом добавляют повторов. Сколько ждёт покупатель?
debrief:
  en: >
    Payment hangs. Each attempt has a short timeout, but the buyer waits for their sum. A deadline
    is one limit on the whole order, and it applies however many retries are allowed.
  ru: >
    Оплата зависла. У каждой попытки скромный таймаут, но покупатель ждёт их сумму. Дедлайн
    ограничивает заказ целиком и держится, сколько бы повторов ни разрешили.
proves: [order_deadline, hang_rate]
setup: {hang_rate: 1, payment_timeout: 1.5, db_pool_min: 5, db_pool_max: 10}
load: {scenario: checkout, rate: 2.5}
plot:
  requests in progress: gauge("http_requests_in_progress")
phases:
  - name: timeouts alone
    seconds: 2
    expect:
      seconds per order: percentile(50, "order") ~ (1 + payment_retries) * payment_timeout
  - name: a deadline
    seconds: 2
    set: {order_deadline: 4}
    expect:
      seconds per order: percentile(50, "order") ~ order_deadline
      share that got 504: share("order", status=504) == 1
  - name: ten retries
    seconds: 2
    set: {payment_retries: 10}
    expect:
      seconds per order: percentile(50, "order") ~ order_deadline
      orders that exceeded the deadline: metric("shop_deadline_exceeded_total") == count("order")
