title:
  en: A breaker and slow calls
  ru: Выключатель и медленные вызовы
story:
  en: >
    Payment responds successfully after 1.5 s. The breaker has its default settings at first, and
    then gets a threshold for slow calls. When does it open?
  ru: >
    Оплата успешно отвечает через полторы секунды. Сначала у выключателя настройки по умолчанию,
    затем ему задают порог медленного вызова. Когда он размыкается?
debrief:
  en: >
    Payment responds to every call, after 1.5 s. A breaker that counts only errors stays closed
    while orders accumulate. With a threshold for slow calls, it opens.
  ru: >
    Оплата отвечает на каждый вызов, но через полторы секунды. Выключатель, который считает только
    ошибки, остаётся замкнутым, хотя заказы копятся. Если задать порог медленного вызова, он
    размыкается.
proves: [breaker_slow_ms]
setup: {delay_ms: 1500, breaker_enabled: 1, breaker_min_calls: 5, db_pool_max: 12}
load: {scenario: checkout, rate: 4}
plot:
  requests in progress: gauge("http_requests_in_progress")
  breaker (1 open): gauge("shop_breaker_state")
phases:
  - name: errors only
    seconds: 3
    ask: [times that it opened]
    expect:
      times that it opened: metric("shop_breaker_opened_total") == 0
      seconds per order: percentile(50, "order") > 0.8 * delay_ms / 1000
  - name: slow calls count
    seconds: 8
    set: {breaker_slow_ms: 1000}
    until: gauge("shop_breaker_state") == 1
  - name: open
    seconds: 2
    expect:
      share rejected: share("order", detail="circuit open") == 1
