title:
  en: A retry budget
  ru: Бюджет повторов
story:
  en: >
    Payment goes down, and the shop retries three times. Then retries get a budget, as a share of
    the orders. It meets a rare failure, and then another outage. How many attempts does an order
    make?
  ru: >
    Оплата отказывает, и магазин повторяет попытку три раза. Затем повторам задают бюджет в виде
    доли от числа заказов. Он встречает редкий сбой, а потом новый полный отказ. Сколько попыток
    приходится на заказ?
debrief:
  en: >
    Retries hide a rare failure, but multiply the load by four during an outage. A budget allows one
    retry per ten orders. That is enough for rare failures, and too little for a retry storm.
  ru: >
    Повторы спасают при редком сбое и учетверяют нагрузку при полном отказе. Бюджет разрешает один
    повтор на десять заказов: для первого случая этого хватает, а на шторм уже нет.
proves: [retry_budget]
setup: {delay_ms: 20}
load: {scenario: checkout, rate: 10}
plot:
  orders per second: rate("order")
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: down, no budget
    seconds: 2
    set: {fail_rate: 1}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
  - name: a rare failure
    seconds: 20
    set: {fail_rate: 0.08, retry_budget: 0.1}
    until: min(metric("shop_retry_outcomes_total", outcome="after_retry"), count("order") / 20) >= 1
    expect:
      orders paid after a retry: metric("shop_retry_outcomes_total", outcome="after_retry") >= 1
      orders paid at the first try: >
        metric("shop_retry_outcomes_total", outcome="first_try")
        == count("order", status=201) - metric("shop_retry_outcomes_total", outcome="after_retry")
  - name: down, with a budget
    seconds: 10
    set: {fail_rate: 1}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + retry_budget
      attempts for 100 orders: 100 < metric("shop_payment_requests_total") <= 120
      retries denied: metric("shop_retry_budget_exhausted_total") > 80
