title:
  en: Fixed and adaptive timeouts
  ru: Фиксированный и адаптивный таймауты
story:
  en: >
    Payment takes 0.1 s, and the shop's timeout is 4 s. Payment hangs, first with that timeout and
    then with one that follows the usual latency. Later it becomes permanently slower, and then fast
    again. How long does a hung order wait, and do orders get through the slow period?
  ru: >
    Оплата занимает 0,1 с, а таймаут магазина — 4 с. Оплата зависает: сначала при этом таймауте,
    затем при таймауте, который следует за обычной задержкой. Потом она надолго замедляется и снова
    ускоряется. Сколько ждёт зависший заказ и проходят ли заказы, пока оплата медленная?
debrief:
  en: >
    Payment takes 0.1 s, so waiting 4 s for a hung call wastes time. The adaptive timeout learns the
    usual latency and ends a hung call early. When payment becomes permanently slower, a few orders
    fail while the timeout increases, and then orders succeed again. When payment is fast again, the
    timeout decreases.
  ru: >
    Оплата занимает десятую долю секунды, и ждать зависший вызов четыре секунды незачем. Адаптивный
    таймаут запоминает обычное время и быстро обрывает зависание. Если оплата замедлилась надолго,
    он теряет несколько заказов, поднимается и пропускает остальные, а потом опускается обратно.
proves: [adaptive_timeout]
setup: {delay_ms: 100, payment_timeout: 4, payment_retries: 0, db_pool_max: 20}
load: {scenario: checkout, rate: 8}
plot:
  timeout, seconds: gauge("shop_adaptive_timeout_seconds")
  median order, seconds: percentile(50, "order")
phases:
  - name: a hang, fixed timeout
    seconds: 1
    set: {hang_rate: 1}
    load: {scenario: checkout, rate: 3}
    ask: [seconds per order]
    expect:
      seconds per order: percentile(50, "order") > 0.95 * payment_timeout
  - name: learning
    seconds: 20
    set: {hang_rate: 0, adaptive_timeout: 1}
    until: 0 < gauge("shop_adaptive_timeout_seconds") < 1.2
    expect:
      attempts that it learned from: metric("shop_payment_requests_total") >= 20
      timeout, seconds: gauge("shop_adaptive_timeout_seconds") > adaptive_timeout_multiplier * delay_ms / 1000
  - name: a hang, adaptive timeout
    seconds: 1
    set: {hang_rate: 1}
    load: {scenario: checkout, rate: 3}
    expect:
      seconds per order: percentile(50, "order") < 0.6 * payment_timeout
  - name: permanently slow
    seconds: 20
    set: {hang_rate: 0, delay_ms: 1500}
    until: gauge("shop_adaptive_timeout_seconds") > 2.5
  - name: adapted
    seconds: 2
    ask: [share of orders paid]
    expect:
      share of orders paid: share("order", status=201) > 0.8
      highest timeout, seconds: peak("shop_adaptive_timeout_seconds") <= payment_timeout
  - name: fast again
    seconds: 25
    set: {delay_ms: 100}
    until: gauge("shop_adaptive_timeout_seconds") < 1.5
