title:
  en: A tax table with a gap
  ru: Пробел в таблице налогов
level: 1
pager:
  en: Some product pages show an error, and reloading does not help. Most pages and all orders work.
  ru: >
    Часть страниц товаров открывается с ошибкой, и обновление не помогает. Остальные страницы и
    заказы работают.
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 4}
  sale: {scenario: product, rate: 8, hot_products: 5, hot_share: 1}
inject:
  - deploy: 1.2.0
  - deploy: 1.2.1
  - deploy: 1.2.2
causes: [release-category-errors]
objective:
  seconds: 6
  serve:
    sale: {share: 0.95, within: 2}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: share of product cards with the field currency, which the mobile app needs
      ru: доля карточек товара с полем currency, которое нужно мобильному приложению
      check: share("product", has="body.currency") >= 0.5
hints:
  - en: Search the logs for the failed requests. What do their products have in common?
    ru: Найди в логах неудачные запросы. Что общего у их товаров?
  - en: >
      The log line has a traceback. Find the release that added that code; `stand history` lists the
      deploys.
    ru: >
      В строке лога есть трассировка стека. Найди релиз, который добавил этот код; деплои
      перечислены в `stand history`.
  - en: Read `stand release diff 1.2.1`, then return to 1.2.0 with `stand release deploy 1.2.0`.
    ru: >
      Прочитай `stand release diff 1.2.1` и вернись на 1.2.0 командой `stand release deploy 1.2.0`.
explanation:
  en: >
    Release 1.2.1 added VAT to the card, and its table of rates has no category 3, so each card of
    that category raised KeyError. 1.2.2 contains the same code, so one rollback changed nothing,
    and 1.0.0 lacks the currency that the app needs. When only some requests fail, look for what
    they share.
  ru: >
    Релиз 1.2.1 добавил в карточку НДС, а в его таблице ставок нет категории 3, и каждая карточка
    этой категории падала с KeyError. В 1.2.2 тот же код, поэтому один откат ничего не менял, а в
    1.0.0 нет валюты, нужной приложению. Если падает лишь часть запросов, ищи, что у них общего.
cures:
  right: [{deploy: 1.2.0}]
  wrong: [rollback]
  also: [rollback]
