title:
  en: Overload, with and without load shedding
  ru: Перегрузка со сбросом нагрузки и без него
story:
  en: >
    The shop can serve ten cards per second and gets thirty requests, from clients that wait 2.5 s.
    Then it limits the requests in progress: first to a fixed number, and then adaptively. What
    share of the requests is served in time?
  ru: >
    Магазин может отдать десять карточек в секунду, а просят тридцать, и клиенты ждут 2,5 с. Затем
    он ограничивает число запросов в работе: сначала постоянным лимитом, потом адаптивным. Какая
    доля запросов обслуживается вовремя?
debrief:
  en: >
    The shop can serve ten cards per second and gets thirty requests. It works at full capacity for
    clients that have already timed out, and almost no client gets a response. Load shedding rejects
    the excess on arrival, and the rest are served in time. The adaptive limit finds the number
    automatically.
  ru: >
    Магазин может отдать десять карточек в секунду, а просят тридцать. Он работает на пределе, но
    для клиентов, которые уже ушли, и ответа не получает почти никто. Сброс нагрузки отказывает
    лишним на входе, и остальные обслуживаются вовремя. Адаптивный лимит находит это число сам.
proves: [shed_max_in_flight, shed_adaptive]
setup: {db_delay_ms: 500, db_pool_timeout: 4}
load: {scenario: product, rate: 30, timeout: 2.5}
plot:
  served in time per second: goodput()
  shed per second: rate(detail="overloaded")
  limit: gauge("shop_shed_limit")
phases:
  - name: three times capacity
    seconds: 3
    ask: ["share served in time, once the queue has formed"]
    expect:
      share served in time, once the queue has formed: share(status=200, sent_since=1.5) < 0.1
  - name: the queue drains
    seconds: 10
    load: none
    until: gauge("http_requests_in_progress") == 0
  - name: a fixed limit
    seconds: 7
    set: {shed_max_in_flight: 14}
    ask: [share shed]
    expect:
      served per second: goodput(since=1) >= 0.8 * db_pool_max / (db_delay_ms / 1000)
      seconds for those admitted: percentile(50, status=200) < 3 * db_delay_ms / 1000
      share shed: 0.5 < share(status=503, detail="overloaded") < 0.8
  - name: an adaptive limit
    seconds: 10
    set: {shed_max_in_flight: 0, shed_adaptive: 1, shed_slow_ms: 1200}
    load: {scenario: product, rate: 30}
    expect:
      served per second: goodput(since=1) >= 0.8 * db_pool_max / (db_delay_ms / 1000)
      seconds for those admitted: percentile(50, status=200) < 1.5 * shed_slow_ms / 1000
      share shed: 0.5 < share(status=503, detail="overloaded") < 0.8
