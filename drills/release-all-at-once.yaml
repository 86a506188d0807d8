title:
  en: A bad release for everyone
  ru: Плохой релиз для всех сразу
story:
  en: >
    Release 1.2.1 fails on one of the three products that people are viewing, and the SLO allows 1 %
    of requests to fail. It is deployed to everyone, and then rolled back under load. How fast does
    the error budget burn?
  ru: >
    Релиз 1.2.1 падает на одном из трёх товаров, которые сейчас смотрят, а SLO допускает 1 % ошибок.
    Его деплоят на всех, а затем откатывают под нагрузкой. Как быстро сгорает бюджет ошибок?
debrief:
  en: >
    A third of the requests fail, which is 33 times what the SLO allows: a month's budget would last
    under a day. At 30 requests a second, ten minutes until someone rolls back cost 6,000 errors.
    The rollback itself loses no request.
  ru: >
    Падает треть запросов, в 33 раза больше, чем допускает SLO: месячного бюджета хватило бы меньше
    чем на сутки. При 30 запросах в секунду десять минут до отката стоят 6000 ошибок. Сам откат не
    теряет ни одного запроса.
proves: [deploy]
load: {scenario: product, rate: 30, hot_products: 3, hot_share: 1}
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
  - name: everyone
    seconds: 8
    do: [{deploy: 1.2.1}]
    expect:
      burn rate, as a multiple of the allowed errors: share(status="5xx") / 0.01 ~ 100 / 3
  - name: rollback
    seconds: 60
    do: [{at: 0.5, rollback: true}]
    until: count(has="header.x-shop-version", equals="1.2.0") >= 30
    ask: [requests without a response]
    expect:
      requests without a response: count(status="none") == 0
      errors of the restored release: count(status="5xx", has="header.x-shop-version", equals="1.2.0") == 0
