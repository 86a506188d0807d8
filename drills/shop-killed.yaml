title:
  en: The shop is killed under load
  ru: Магазин убит под нагрузкой
story:
  en: >
    SIGKILL arrives while orders wait for a slow payment inside their transactions. Then the shop is
    started again. What happens to the stock, and to the buyers' money?
  ru: >
    SIGKILL приходит, пока заказы внутри своих транзакций ждут медленную оплату. Затем магазин
    запускают снова. Что станет с остатками на складе и с деньгами покупателей?
debrief:
  en: >
    SIGKILL arrives while orders wait for a slow payment. PostgreSQL rolls their transactions back, so
    no stock is lost. The provider is not notified and charges them. The shop restarts with
    its live knobs and serves requests, but the charges remain until they are refunded.
  ru: >
    SIGKILL приходит, пока заказы ждут медленную оплату. PostgreSQL откатывает их транзакции, и
    остатки на складе целы. Провайдер об этом не знает и списывает деньги. Магазин поднимается с теми
    же настройками и сразу работает, но деньги не вернутся, пока кто-нибудь не сделает возврат.
proves: [kill]
setup: {delay_ms: 1500, db_pool_max: 20}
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
    drain: false
    expect:
      share of requests that succeed: share(status="ok") == 1
  - name: killed
    seconds: 3
    do: [{kill: shop}]
    drain: false
    expect:
      share of requests that find no connection: share(detail="no connection", sent_since=0) == 1
  - name: back
    seconds: 6
    do: [{start: shop}]
    ask: [products whose stock does not add up]
    expect:
      seconds until the last error: otherwise(last(status="failed"), 0) < 5
      share of requests that succeed after 5 s: share(status="ok", sent_since=5) == 1
      charges left without an order: audit("money_without_order") >= 1
      products whose stock does not add up: audit("stock_unaccounted") == 0
