title:
  en: Four patterns against a metastable failure
  ru: Четыре паттерна против метастабильного отказа
story:
  en: >
    The trigger of the drill `metastable`, four times. After each trigger has ended, a pattern is
    enabled: a propagated deadline, a retry budget, a breaker or load shedding. Which of them help,
    and does the shop need them afterwards?
  ru: >
    Тот же сбой, что в упражнении `metastable`, четыре раза. Когда причина уходит, включают паттерн:
    передачу дедлайна, бюджет повторов, выключатель или сброс нагрузки. Какие из них помогут и нужны
    ли они магазину потом?
debrief:
  en: >
    The collapse of the drill `metastable`, four times. Each time the drill first shows that it does
    not end by itself, and then turns one pattern on. A retry budget, a breaker and load shedding
    reduce attempts below capacity, and the remaining capacity drains the queue. A propagated
    deadline lets the provider skip expired work, so it is the fastest. After recovery, the shop
    stays healthy with the pattern off.
  ru: >
    Тот же отказ, что в упражнении `metastable`, четыре раза. Сначала убеждаемся, что сам он не
    пройдёт, потом включаем один паттерн. Бюджет повторов, выключатель и сброс нагрузки опускают
    поток попыток ниже мощности, и остаток мощности разбирает очередь. Переданный дедлайн позволяет
    провайдеру пропускать просроченную работу, поэтому он быстрее всех. После восстановления магазин
    работает и без паттерна.
proves: [deadline_propagation, retry_budget, breaker_enabled, shed_max_in_flight]
setup: {capacity: 20, payment_timeout: 1, db_pool_min: 40, db_pool_max: 60, breaker_open_seconds: 2}
load: {scenario: checkout, rate: 8}
plot:
  per second:
    paid orders: goodput("order")
    attempts: metric_rate("shop_payment_requests_total")
  payments:
    in the provider's queue: peak("payment_queue_depth")
phases:
  - name: warm pool
    seconds: 30
    load: none
    until: gauge("shop_db_pool_size") >= db_pool_min
  - name: healthy
    seconds: 15
    drain: false
    until: &recovered goodput("order", since=-2) >= 0.9 * load_rate
  - name: trigger 1
    seconds: 15
    set: {capacity: 1}
    drain: false
    # At the restored capacity, this queue takes twice the timeout to serve.
    until: &queued gauge("payment_queue_depth") >= 40
  - name: after trigger 1
    seconds: 3
    set: {capacity: 20}
    drain: false
    ask: [paid orders per second after the trigger has ended]
    expect: &collapsed
      paid orders per second after the trigger has ended: goodput("order") < 0.1 * load_rate
  - name: deadline
    seconds: 15
    set: {deadline_propagation: on}
    drain: false
    until: *recovered
    expect:
      payments dropped as expired: metric("payment_expired_total") > 0
  - name: trigger 2
    seconds: 15
    set: {capacity: 1, deadline_propagation: off}
    drain: false
    until: *queued
  - name: after trigger 2
    seconds: 3
    set: {capacity: 20}
    drain: false
    expect: *collapsed
  - name: budget
    seconds: 25
    set: {retry_budget: 0.1}
    drain: false
    until: *recovered
    expect:
      retries denied: metric("shop_retry_budget_exhausted_total") > 0
  - name: trigger 3
    seconds: 15
    set: {capacity: 1, retry_budget: 0}
    drain: false
    until: *queued
  - name: after trigger 3
    seconds: 3
    set: {capacity: 20}
    drain: false
    expect: *collapsed
  - name: breaker
    seconds: 25
    set: {breaker_enabled: on}
    drain: false
    until: *recovered
    expect:
      orders rejected meanwhile: count("order", detail="circuit open") > 0
  - name: trigger 4
    seconds: 15
    set: {capacity: 1, breaker_enabled: off}
    drain: false
    until: *queued
  - name: after trigger 4
    seconds: 3
    set: {capacity: 20}
    drain: false
    expect: *collapsed
  - name: shedding
    seconds: 25
    set: {shed_max_in_flight: 8}
    drain: false
    until: *recovered
    expect:
      requests shed meanwhile: count(detail="overloaded") > 0
  - name: all patterns off
    seconds: 3
    set: {shed_max_in_flight: 0}
    ask: [share of orders paid]
    expect:
      share of orders paid: share("order", status=201) > 0.9
