title:
  en: A bad release as a canary
  ru: Плохой релиз в роли канарейки
story:
  en: >
    Release 1.2.1 fails on one of the three products that people are viewing, and the SLO allows 1 %
    of requests to fail. It is deployed as a canary with 10 % of the gateway's requests. How fast
    does the error budget burn?
  ru: >
    Релиз 1.2.1 падает на одном из трёх товаров, которые сейчас смотрят, а SLO допускает 1 % ошибок.
    Его деплоят канарейкой на 10 % запросов шлюза. Как быстро сгорает бюджет ошибок?
debrief:
  en: >
    The canary fails a third of its tenth, so the budget burns about 3 times too fast instead of 33.
    Ten minutes cost 600 errors instead of 6,000. But 3 % of errors is below the alert's threshold:
    the defect is obvious only when the metrics are split by version.
  ru: >
    Канарейка теряет треть от своей десятой доли, и бюджет горит примерно в 3 раза быстрее нормы, а
    не в 33. Десять минут стоят 600 ошибок вместо 6000. Но 3 % ошибок ниже порога алерта: дефект
    очевиден, только если разделить метрики по версиям.
proves: [deploy]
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
  - name: canary
    seconds: 10
    do: [{deploy: {version: 1.2.1, canary: 10}}]
    ask: ["burn rate, as a multiple of the allowed errors"]
    expect:
      share served by the canary: share(has="header.x-shop-version", equals="1.2.1") ~ 0.1
      burn rate, as a multiple of the allowed errors: 0.5 < share(status="5xx") / 0.01 < 7
      errors of the stable release: count(status="5xx", has="header.x-shop-version", equals="1.2.0") == 0
