title:
  en: Redis is lost
  ru: Redis потерян
story:
  en: >
    Redis holds the cache, the carts and the sessions. It is killed, and then restarts empty. Which
    routes keep working without it?
  ru: >
    В Redis лежат кэш, корзины и сессии. Его убивают, и он возвращается пустым. Какие маршруты
    продолжат работать без него?
debrief:
  en: >
    Redis holds the cache, the carts and the sessions. Without it the catalogue is served from the
    database, because a cache is only an optimisation. Carts and orders fail with 503. Redis
    restarts empty: the shop reconnects by itself, and every buyer has to log in again.
  ru: >
    В Redis лежат кэш, корзины и сессии. Без него каталог работает дальше, прямо из базы: кэш лишь
    ускоряет. Корзина и заказы отвечают 503. Redis возвращается пустым:
    магазин переподключается сам, а покупателям приходится войти заново.
proves: [kill]
setup: {cache_enabled: on}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 6}
plot:
  successes per second: goodput()
  catalogue errors per second: rate("product", status="failed")
  checkout errors per second: rate(["add", "order"], status="failed")
phases:
  - name: healthy
    seconds: 2
    expect:
      share of requests that succeed: share(status="ok") == 1
  - name: lost
    seconds: 3
    do: [{kill: redis}]
    drain: false
    ask: [share of catalogue reads that succeed, share of cart changes rejected with 503]
    expect:
      share of catalogue reads that succeed: share("product", status="ok") == 1
      share of cart changes rejected with 503: share("add", status=503) == 1
  - name: back
    seconds: 6
    do: [{start: redis}]
    expect:
      seconds until the last error: otherwise(last(status="failed"), 0) < 5
      share of requests that succeed after 5 s: share(status="ok", sent_since=5) == 1
      requests with a lost session: count(status=401) >= 1
