title:
  en: Inline and queued mail
  ru: Письмо из запроса и из очереди
story:
  en: >
    The mail provider takes two seconds. The confirmation is sent inside the order's request, and
    then from a queue. Then the provider fails and recovers. How long does the buyer wait, and what
    happens to orders and mail during the failure?
  ru: >
    Почтовый сервис отвечает две секунды. Подтверждение отправляют сначала прямо из запроса, затем
    через очередь. Потом сервис отказывает и восстанавливается. Сколько ждёт покупатель и что станет
    с заказами и письмами во время сбоя?
debrief:
  en: >
    The mail provider takes two seconds. An inline confirmation delays the response to an order that
    is already paid. A confirmation that is queued in the order's transaction does not delay the
    buyer. When the provider fails, the worker retries the mail while orders continue.
  ru: >
    Почтовый сервис отвечает две секунды. Если слать подтверждение прямо из запроса, оно задерживает
    ответ на уже оплаченный заказ. Поставленное в очередь в транзакции заказа, оно ничего не стоит
    покупателю, а при сбое почты повторяется по своему расписанию, пока заказы идут как обычно.
proves: [mail_mode]
setup: {mail_delay_ms: 2000, mail_max_attempts: 10}
load: {scenario: checkout, rate: 3}
plot:
  seconds for an order: percentile(50, "order")
  mails in the queue: gauge("shop_queue_depth", kind="mail")
  mails sent per second: metric_rate("payment_mails_total")
phases:
  - name: inline
    seconds: 3
    set: {mail_mode: inline}
    expect:
      seconds for an order: percentile(50, "order") > mail_delay_ms / 1000
  - name: queued
    seconds: 3
    set: {mail_mode: queue}
    ask: [seconds for an order]
    expect:
      seconds for an order: percentile(50, "order") < mail_delay_ms / 1000 / 3
      peak mails in the queue: peak("shop_queue_depth", kind="mail") > 0
  - name: mail is down
    seconds: 3
    set: {mail_delay_ms: 20, mail_fail_rate: 1}
    ask: [share of orders that are paid]
    expect:
      share of orders that are paid: share("order", status=201) == 1
      mail attempts that will be retried: metric("shop_jobs_total", kind="mail", result="retried") > 0
  - name: mail is back
    seconds: 25
    set: {mail_fail_rate: 0}
    load: none
    until: overall(metric("payment_mails_total")) >= overall(count("order", status=201))
    expect:
      mails per order: overall(metric("payment_mails_total") / count("order", status=201)) == 1
