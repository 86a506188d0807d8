title:
  en: A noisy client and a rate limit
  ru: Шумный клиент и лимит частоты
story:
  en: >
    A buyer's script sends more requests than the whole shop can serve. Then each client gets a
    token bucket that holds a second's quota, and then each class of buyers gets its own limit. How
    many of the script's requests are served, and what happens to the other buyers?
  ru: >
    Скрипт покупателя запрашивает больше, чем способен отдать весь магазин. Затем каждому клиенту
    дают корзину токенов с запасом на секунду, а потом каждому классу покупателей — свой лимит.
    Сколько запросов скрипта будет обслужено и что станет с остальными покупателями?
debrief:
  en: >
    One buyer's script sends more requests than the whole shop can serve. With a limit for each
    client, only that script is rejected, and the response headers tell it when to retry. VIP buyers
    and background jobs have their own limits.
  ru: >
    Скрипт одного покупателя запрашивает больше, чем способен отдать весь магазин. С лимитом на
    клиента отказ получает только он, а заголовки подсказывают, когда вернуться. У VIP-покупателей
    и фоновых задач свои лимиты.
proves: [rate_limit]
setup: {db_delay_ms: 300, db_pool_timeout: 2}
load:
  noisy: {scenario: product, rate: 30, buyers: 7}
  quiet: {scenario: product, rate: 4, buyers: 100-200}
plot:
  served per second:
    noisy: goodput(stream="noisy")
    quiet: goodput(stream="quiet")
  latency:
    quiet buyers' median, seconds: percentile(50, stream="quiet")
phases:
  - name: no limit
    seconds: 4
    expect:
      seconds for a quiet buyer: percentile(50, stream="quiet") > 3 * db_delay_ms / 1000
  - name: limited
    seconds: 8
    set: {rate_limit: 4}
    expect:
      # A full bucket, and then the tokens added during the phase.
      noisy requests served: count(stream="noisy", status=200) ~ rate_limit * (1 + seconds) - 1
      noisy requests that fail otherwise: count(stream="noisy", status="failed") - count(status=429, detail="rate limit exceeded") == 0
      share of quiet buyers served: share(stream="quiet", status=200) == 1
      seconds for a quiet buyer: percentile(50, stream="quiet") < 2 * db_delay_ms / 1000
      share with a RateLimit header: share(has="header.ratelimit") == 1
      seconds in Retry-After: lowest("header.retry-after", status=429) == 1
  - name: classes
    seconds: 4
    set: {db_delay_ms: 0, rate_limit: 5}
    load:
      regular: {scenario: product, rate: 10, buyers: 8}
      vip: {scenario: product, rate: 10, buyers: 901}
      background: {scenario: product, rate: 10, buyers: 951}
    expect:
      share served of a VIP buyer: share(stream="vip", status=200) == 1
      share served of a regular buyer: 0.4 < share(stream="regular", status=200) < 0.8
      share served of a background job: 0 < share(stream="background", status=200) < 0.2
