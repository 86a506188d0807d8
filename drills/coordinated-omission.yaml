title:
  en: A closed loop and an open loop
  ru: Замкнутый и открытый циклы
story:
  en: >
    The database is slow for a part of each load test. The closed loop waits for each response
    before it sends the next request. The open loop sends at a fixed rate.
    What latency does each report?
  ru: >
    Часть каждого нагрузочного теста база тормозит. Замкнутый цикл ждёт ответа, прежде чем спросить
    снова. Открытый цикл шлёт запросы с постоянной частотой. Какую задержку покажет каждый из них?
debrief:
  en: >
    The database is slow for three seconds out of eight, and two load tests measure it. The closed
    loop waits for each response before it sends the next request, so it sends almost nothing during
    the stall and reports a good p90. The open loop keeps sending, as real buyers do, and reports
    the latency that they would see.
  ru: >
    Три секунды из восьми база тормозит, и за ней наблюдают два теста. Замкнутый цикл ждёт ответа,
    прежде чем спросить снова, поэтому в плохое время почти не спрашивает и показывает отличный
    p90. Открытый цикл продолжает приходить, как настоящие покупатели, и показывает то, что
    почувствовали бы они.
proves: [db_delay_ms]
setup: {db_pool_max: 40, db_pool_min: 25}
plot:
  slow responses per second: rate(slower_than=0.9)
  all responses per second: rate()
phases:
  - name: closed loop
    seconds: 8
    load: {scenario: product, users: 1, think: 0.05}
    do: &stall
      - {at: 2, set: {db_delay_ms: 2000}}
      - {at: 5, set: {db_delay_ms: 0}}
    expect:
      the slowest response, in seconds: longest() > 2
      share of responses that were slow: share(slower_than=0.9) < 0.1
      p90 in seconds: percentile(90) < 0.5
  - name: open loop
    seconds: 8
    load: {scenario: product, rate: 10}
    do: *stall
    expect:
      share of responses that were slow: share(slower_than=0.9) ~ 3 / seconds
      p90 in seconds: percentile(90) ~ 2
