title:
  en: A fixed window and a sliding log
  ru: Фиксированное окно и скользящий журнал
story:
  en: >
    The limit is five requests per second. Six buyers, each starting at a different part of a
    second, send a full quota and then another half a second later. How many of the requests does
    each algorithm pass?
  ru: >
    Лимит — пять запросов в секунду. Шесть покупателей начинают в разные доли секунды, отправляют
    всю квоту и через полсекунды ещё столько же. Сколько запросов пропустит каждый алгоритм?
debrief:
  en: >
    The limit is five requests per second. Six buyers each send five requests, and five more half a
    second later. For about half of them a new window starts in between, the counter is reset, and
    all ten pass. A sliding log has no such boundary.
  ru: >
    Лимит — пять запросов в секунду. Шесть покупателей отправляют по пять запросов и ещё по пять
    через полсекунды. Примерно у половины между залпами начинается новая секунда, счётчик
    обнуляется, и проходят все десять. У скользящего журнала такой границы нет.
proves: [rate_limit_algorithm]
setup: {rate_limit: 5}
# The starts are 7/6 s apart, so that between them they meet every part of a second.
load:
  a: {scenario: product, herd: 5, every: 0.5, visits: 10, buyers: 1}
  b: {scenario: product, herd: 5, every: 0.5, visits: 10, buyers: 2, start: 1.17}
  c: {scenario: product, herd: 5, every: 0.5, visits: 10, buyers: 3, start: 2.33}
  d: {scenario: product, herd: 5, every: 0.5, visits: 10, buyers: 4, start: 3.5}
  e: {scenario: product, herd: 5, every: 0.5, visits: 10, buyers: 5, start: 4.67}
  f: {scenario: product, herd: 5, every: 0.5, visits: 10, buyers: 6, start: 5.83}
plot:
  served per second: goodput()
  rejected per second: rate(status=429)
phases:
  - name: fixed window
    seconds: 7
    set: {rate_limit_algorithm: fixed_window}
    expect:
      # A buyer who was never rejected got twice the limit within half a second.
      buyers who got twice the limit: 6 - distinct("buyer", status=429) >= 1
  - name: sliding log
    seconds: 7
    set: {rate_limit_algorithm: sliding_log}
    ask: [requests served per buyer]
    expect:
      requests served per buyer: rate_limit <= count(status=200) / 6 < 1.35 * rate_limit
