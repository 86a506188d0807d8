title:
  en: A harmless release at the automatic gate
  ru: Безвредный релиз и автоматическая проверка
story:
  en: >
    Release 1.1.1 only adds a log field. It is deployed as a canary under load, and a program
    compares it with the baseline for five seconds. What do buyers notice, and which release serves
    them afterwards?
  ru: >
    Релиз 1.1.1 лишь добавляет поле в лог. Его деплоят канарейкой под нагрузкой, и программа пять
    секунд сравнивает её с базовой версией. Что заметят покупатели и какой релиз будет обслуживать
    их потом?
debrief:
  en: >
    The canary is no worse than the baseline, so the gate promotes it, and no request fails on the
    way. This matters as much as stopping a bad release: people switch off a gate that raises false
    alarms.
  ru: >
    Канарейка не хуже базовой версии, поэтому её продвигают, и по пути не теряется ни один запрос.
    Это так же важно, как остановить плохой релиз: проверку с ложными тревогами люди отключают.
proves: [deploy]
needs: [prometheus]
load: {scenario: product, rate: 30, hot_products: 3, hot_share: 1, gateway: true}
plot:
  responses of 1.1.0 per second: rate(has="header.x-shop-version", equals="1.1.0")
  responses of 1.1.1 per second: rate(has="header.x-shop-version", equals="1.1.1")
  errors per second: rate(status="5xx")
phases:
  - name: stable release
    seconds: 2
    do: [{deploy: 1.1.0}]
    expect:
      share served by 1.1.0: share(has="header.x-shop-version", equals="1.1.0") == 1
  - name: gate
    seconds: 120
    do: [{at: 0.5, deploy: {version: 1.1.1, canary: 20, auto: true, seconds: 5}}]
    until: share(has="header.x-shop-version", equals="1.1.1", since=-1) == 1
    ask: [failed requests]
    expect:
      failed requests: count(status="failed") == 0
  - name: afterwards
    seconds: 2
    expect:
      share served by the new release: share(has="header.x-shop-version", equals="1.1.1") ~ 1
