title:
  en: One burst, four limiters
  ru: Один всплеск и четыре ограничителя
story:
  en: >
    Twenty requests arrive at once. A token bucket, a leaky bucket, a sliding log and a sliding
    counter limit them in turn, with the same rate and burst. How many requests does each serve, and
    when?
  ru: >
    Двадцать запросов приходят разом. Их по очереди ограничивают корзина токенов, дырявое ведро,
    скользящий журнал и скользящий счётчик, с одинаковыми лимитом и запасом. Сколько запросов
    пропустит каждый и когда?
debrief:
  en: >
    Twenty requests arrive at once, and the limit is three per second. A token bucket immediately
    passes as many as the bucket holds. A leaky bucket accepts the same number and releases them one
    by one. The sliding windows allow no burst, and pass the quota of one second.
  ru: >
    Двадцать запросов приходят разом при лимите три в секунду. Корзина токенов сразу пропускает весь
    свой запас. Дырявое ведро принимает столько же, но выпускает по одному. У скользящих окон запаса
    нет, и они пропускают квоту одной секунды.
proves: [rate_limit_algorithm, rate_limit]
setup: {rate_limit: 3, rate_limit_burst: 10}
load: {scenario: product, herd: 20, buyers: 7}
plot:
  served per second: goodput()
  rejected per second: rate(status=429)
phases:
  - name: token bucket
    seconds: 2
    ask: [requests served]
    expect:
      requests served: rate_limit_burst <= count(status=200) < rate_limit_burst + 2 * rate_limit
      seconds from the first to the last: last(status=200) - first(status=200) < 2
  - name: leaky bucket
    seconds: 4
    set: {rate_limit_algorithm: leaky_bucket}
    ask: [requests served]
    expect:
      requests served: rate_limit_burst <= count(status=200) < rate_limit_burst + 2 * rate_limit
      seconds that the last one waited: longest(status=200) > 0.95 * (rate_limit_burst - 1) / rate_limit
  - name: sliding log
    seconds: 2
    set: {rate_limit_algorithm: sliding_log}
    ask: [requests served]
    expect:
      requests served: rate_limit <= count(status=200) <= 2 * rate_limit
  - name: sliding counter
    seconds: 2
    set: {rate_limit_algorithm: sliding_counter}
    expect:
      requests served: rate_limit <= count(status=200) < rate_limit_burst
