title: {en: A noisy client, ru: Шумный клиент}
story:
  en: One client sends 15 requests per second. The others send one request each.
  ru: Один клиент шлёт 15 запросов в секунду. Остальные шлют по одному запросу.
setup: {rate_limit: 2, rate_limit_burst: 4}
phases:
  - name: a noisy client
    seconds: 4
    load:
      noisy: {scenario: product, rate: 15, buyers: 7, timeout: 15}
      quiet: {scenario: product, rate: 4, buyers: 100-200, timeout: 15}
    expect:
      # A full bucket of 4, and 2 tokens per second: 11 or 12 of the 60 requests.
      requests of the noisy client that were served: 7 <= count(stream="noisy", status=200) <= 24
      share of the noisy client's requests that got 429: share(stream="noisy", status=429) > 0.5
      share of the other clients' requests that were served: share(stream="quiet", status=200) == 1
      longest Retry-After, in seconds: highest("header.retry-after", status=429) == 1
