title:
  en: PostgreSQL freezes
  ru: PostgreSQL завис
story:
  en: >
    PostgreSQL is paused for three seconds: its connections stay open, but it does not respond. Then
    it resumes. What happens to requests meanwhile, and does the shop recover by itself?
  ru: >
    PostgreSQL приостанавливают на три секунды: соединения открыты, но он не отвечает. Затем он
    продолжает работу. Что происходит с запросами в это время и восстановится ли магазин сам?
debrief:
  en: >
    A frozen server is worse than a dead one: connections stay open and nothing reports the
    failure. The first five requests take the pool and hang; the rest wait for it and time out. Only
    the pool's timeout bounds the queue. When the server resumes, the five finish and errors stop.
  ru: >
    Зависший сервер хуже упавшего: соединения открыты, и ничто не сообщает о беде. Первые пять
    запросов занимают пул и повисают, остальные ждут его и получают таймаут. Очередь ограничена
    только этим таймаутом. Когда сервер оживает, те пять завершаются, и всё снова работает.
proves: [pause]
setup: {db_pool_timeout: 1}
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
  - name: frozen
    seconds: 3
    do: [{pause: postgres}]
    drain: false
    ask: [share of catalogue reads that time out in the pool]
    expect:
      share of catalogue reads that time out in the pool: share("product", detail="database pool timeout") == 1
      orders paid: count("order", status=201) == 0
  - name: back
    seconds: 6
    do: [{resume: postgres}]
    ask: [share of requests that succeed after 5 s]
    expect:
      seconds until the last error: otherwise(last(status="failed"), 0) < 5
      share of requests that succeed after 5 s: share(status="ok", sent_since=5) == 1
      duration of the slowest successful request, in seconds: longest(status="ok") > 2
