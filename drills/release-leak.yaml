title:
  en: A memory leak and a short canary
  ru: Утечка памяти и короткая канарейка
story:
  en: >
    Release 1.6.1 keeps some memory for each request. It is deployed as a canary, and a program
    compares its errors and latency with the baseline's for five seconds. What does the program
    decide, and what happens next?
  ru: >
    Релиз 1.6.1 оставляет в памяти немного данных на каждый запрос. Его деплоят канарейкой, и
    программа пять секунд сравнивает её ошибки и задержки с базовой версией. Что решит программа и
    что будет дальше?
debrief:
  en: >
    The canary is quick and correct, so it is promoted. With all the traffic it gains several
    megabytes a second, and reaches the limit of 512 MB in about two minutes. A gate sees only what
    it measures, for as long as it looks. A leak needs a long canary and an alert on memory.
  ru: >
    Канарейка отвечает быстро и верно, и её продвигают. Под всем трафиком она набирает несколько
    мегабайт в секунду и минуты за две доходит до лимита в 512 МБ. Проверка видит лишь то, что
    измеряет, и лишь пока смотрит. Для утечки нужны долгая канарейка и алерт на память.
proves: [deploy]
needs: [prometheus]
load: {scenario: product, rate: 30, hot_products: 3, hot_share: 1, gateway: true}
plot:
  Responses:
    responses of 1.6.1 per second: rate(has="header.x-shop-version", equals="1.6.1")
    errors per second: rate(status="5xx")
  Memory:
    memory of the stable release, MB: gauge("process_resident_memory_bytes", job="shop") / 1e6
phases:
  - name: stable release
    seconds: 2
    do: [{deploy: 1.6.0}]
    expect:
      share served by 1.6.0: share(has="header.x-shop-version", equals="1.6.0") == 1
  - name: gate
    seconds: 120
    do: [{at: 0.5, deploy: {version: 1.6.1, canary: 20, auto: true, seconds: 5}}]
    until: share(has="header.x-shop-version", equals="1.6.1", since=-1) == 1
    ask: [failed requests]
    expect:
      failed requests: count(status="failed") == 0
  - name: afterwards
    seconds: 5
    ask: ["memory growth, MB per second"]
    expect:
      share served by the new release: share(has="header.x-shop-version", equals="1.6.1") ~ 1
      memory growth, MB per second: >
        (gauge("process_resident_memory_bytes", job="shop")
        - low("process_resident_memory_bytes", job="shop")) / 1e6 / seconds > 1
