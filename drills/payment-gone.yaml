title:
  en: The payment provider is gone
  ru: Платёжный сервис исчез
story:
  en: >
    Payment is killed, and later started again. The shop has a short timeout and no retries. What
    happens to orders and to the catalogue, and does the ledger keep its charges?
  ru: >
    Платёжный сервис убивают, а потом запускают снова. У магазина короткий таймаут и нет повторов.
    Что станет с заказами и с каталогом и сохранится ли реестр списаний?
debrief:
  en: >
    Payment is killed. A killed process refuses connections, so orders fail immediately with 502. A
    killed container loses its address too: packets and DNS lookups may get no response, and orders
    fail with 504. The shop cannot choose which it gets, so it needs a short timeout and few retries. Then orders
    release their connections quickly and the catalogue stays available; compare `pool-cascade`. The
    provider restarts with its ledger.
  ru: >
    Платёжный сервис убит. Убитый процесс отказывает в соединении, и заказы сразу получают 502.
    Убитый контейнер теряет ещё и адрес: пакеты и DNS-запросы могут остаться без ответа, и заказы
    получают 504. Магазин не выбирает, что ему достанется, поэтому нужны короткий таймаут и мало
    повторов. Тогда заказы быстро освобождают соединения, и каталог остаётся доступен; сравни с
    `pool-cascade`. Провайдер возвращается вместе со своим реестром списаний.
proves: [kill]
setup: {payment_timeout: 0.5, payment_retries: 0}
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
  - name: gone
    seconds: 3
    do: [{kill: payment}]
    drain: false
    ask: [share of catalogue reads that succeed]
    expect:
      share of orders that fail with 502 or 504: share("order", status=[502, 504]) == 1
      share of catalogue reads that succeed: share("product", status="ok") == 1
  - name: back
    seconds: 6
    do: [{start: payment}]
    ask: [paid orders that the ledger has no charge for]
    expect:
      seconds until the last error: otherwise(last(status="failed"), 0) < 5
      share of requests that succeed after 5 s: share(status="ok", sent_since=5) == 1
      paid orders that the ledger has no charge for: audit("orders_without_money") == 0
