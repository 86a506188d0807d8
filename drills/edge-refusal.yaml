title:
  en: A rate limit at the gateway
  ru: Лимит частоты на шлюзе
story:
  en: >
    Twenty requests per second arrive from the same address. The gateway starts to limit them with a
    token bucket that holds a second's quota. How many pass, and what do the gateway's and the
    shop's metrics show?
  ru: >
    С одного адреса приходит двадцать запросов в секунду. Шлюз начинает ограничивать их корзиной
    токенов с запасом на секунду. Сколько запросов пройдёт и что покажут метрики шлюза и магазина?
debrief:
  en: >
    The gateway allows five requests per second from one address, and twenty arrive. Three in four
    get 429, but the shop's dashboard shows low traffic and no errors. Measure availability at the
    outermost layer that you own.
  ru: >
    Шлюз пропускает пять запросов в секунду с одного адреса, а приходит двадцать. Три из четырёх
    получают 429, но дашборд магазина показывает малый трафик и ни одной ошибки. Доступность нужно
    мерить на самом внешнем из своих слоёв.
proves: [gateway_rate_limit]
load: {scenario: product, rate: 20, gateway: true}
plot:
  sent per second: rate()
  rejected per second: rate(status=429)
  seen by the shop per second: metric_rate("http_requests_total")
phases:
  - name: open
    seconds: 2
    expect:
      share that succeeds: share(status="ok") == 1
  - name: limited
    seconds: 8
    set: {gateway_rate_limit: 5}
    ask: [errors in the shop's metrics]
    expect:
      requests passed, the first burst included: count(status="ok") ~ gateway_rate_limit * (seconds + 1)
      rejections that the gateway counted: metric("traefik_entrypoint_requests_total", entrypoint="gateway", code=429) ~ count(status=429)
      requests that the shop counted: metric("http_requests_total") ~ count(status="ok")
      errors in the shop's metrics: metric("http_requests_total", status="4xx|5xx") == 0
