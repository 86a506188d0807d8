title:
  en: A bad release at the automatic gate
  ru: Плохой релиз и автоматическая проверка
story:
  en: >
    Release 1.2.1 fails on one of the three products that people are viewing, and the SLO allows 1 %
    of requests to fail. It is deployed as a 10 % canary, and a program compares it with the
    baseline in Prometheus. How many requests fail in all?
  ru: >
    Релиз 1.2.1 падает на одном из трёх товаров, которые сейчас смотрят, а SLO допускает 1 % ошибок.
    Его деплоят канарейкой на 10 %, и программа сравнивает её с базовой версией в Prometheus.
    Сколько всего запросов упадёт?
debrief:
  en: >
    A few errors on the canary and none on the baseline are enough evidence, so the gate rolls back
    within seconds. The release costs about ten errors, against 600 for a canary and 6,000 for a
    full deploy that a person stops after ten minutes. A canary limits how many are affected; the
    gate limits for how long.
  ru: >
    Нескольких ошибок у канарейки при нуле у базовой версии достаточно, и откат происходит за
    секунды. Релиз стоит около десяти ошибок против 600 у канарейки и 6000 у полного деплоя, которые
    человек остановит через десять минут. Канарейка ограничивает, скольких заденет, а проверка
    ограничивает, как долго.
proves: [deploy]
needs: [prometheus]
load: {scenario: product, rate: 30, hot_products: 3, hot_share: 1, gateway: true}
plot:
  responses of 1.2.0 per second: rate(has="header.x-shop-version", equals="1.2.0")
  responses of 1.2.1 per second: rate(has="header.x-shop-version", equals="1.2.1")
  errors per second: rate(status="5xx")
phases:
  - name: stable release
    seconds: 2
    do: [{deploy: 1.2.0}]
    expect:
      share served by 1.2.0: share(has="header.x-shop-version", equals="1.2.0") == 1
  - name: gate
    seconds: 120
    do: [{at: 0.5, deploy: {version: 1.2.1, canary: 10, auto: true}}]
    until: elapsed() - last(has="header.x-shop-version", equals="1.2.1") > 2
    ask: [failed requests]
    expect:
      failed requests: 2 <= count(status="failed") <= 30
  - name: afterwards
    seconds: 2
    expect:
      share served by the earlier release: share(has="header.x-shop-version", equals="1.2.0") ~ 1
      failed requests: count(status="failed") == 0
