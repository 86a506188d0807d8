title:
  en: Dead letters
  ru: Необработанные задачи (dead letters)
story:
  en: >
    Payment is down, and the jobs of four orders fail. Then the limit on attempts is lowered to
    three. Then payment is repaired, and finally the dead letters are replayed. When are the orders
    paid?
  ru: >
    Оплата не работает, и задачи четырёх заказов падают. Затем число попыток ограничивают тремя.
    Потом оплату чинят и, наконец, запускают dead letters заново. Когда заказы будут оплачены?
debrief:
  en: >
    A job that cannot succeed is retried again and again, without an alert. With a limit on attempts
    it becomes a dead letter, which raises an alert and uses no more resources. Its order stays
    pending. Repairing payment is not enough: an operator must replay the dead letters.
  ru: >
    Задача, которая не может выполниться, повторяется снова и снова, и алерта нет. Когда число
    попыток ограничено, она становится dead letter: вызывает алерт и больше не тратит ресурсы. Заказ
    остаётся в ожидании. Починить оплату мало: оператор должен запустить такие задачи заново.
proves: [replay_dead_letters]
setup: {checkout_mode: queue, fail_rate: 1, queue_max_attempts: 100}
plot:
  failed attempts per second: metric_rate("shop_payment_requests_total", result="error")
  jobs in the queue: gauge("shop_queue_depth", kind="pay")
  dead letters: gauge("shop_queue_dead_letters", kind="pay")
phases:
  - name: 100 attempts
    seconds: 20
    load: {scenario: checkout, rate: 10, visits: 4}
    until: metric("shop_jobs_total", result="retried") >= 4 * 3
    expect:
      new dead letters: metric("shop_jobs_total", result="dead") == 0
      pending orders: audit("pending_orders") == 4
  - name: three attempts
    seconds: 20
    set: {queue_max_attempts: 3}
    until: metric("shop_jobs_total", result="dead") >= 4
  - name: payment is repaired
    seconds: 2
    set: {fail_rate: 0}
    ask: [attempts]
    expect:
      attempts: metric("shop_payment_requests_total") == 0
      dead letters: gauge("shop_queue_dead_letters", kind="pay") >= 4
      pending orders: audit("pending_orders") == 4
  - name: replay
    seconds: 10
    do: [replay_dead_letters]
    until: gauge("shop_queue_dead_letters", kind="pay") + gauge("shop_queue_depth", kind="pay") == 0
    ask: [charges per order]
    expect:
      paid orders: audit("paid_orders") == 4
      charges per order: audit("net_charges") / audit("paid_orders") == 1
