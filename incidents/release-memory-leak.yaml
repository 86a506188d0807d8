title:
  en: A cache whose key never repeats
  ru: Кэш, ключ которого не повторяется
level: 2
pager:
  en: >
    The shop is quick and has no errors, but at this rate it will be killed within minutes, as it
    was twice last night.
  ru: >
    Магазин отвечает быстро и без ошибок, но такими темпами через несколько минут его процесс будет
    убит, как уже дважды за ночь.
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 13}
inject:
  - deploy: 1.6.0
  - deploy: 1.6.1
  - deploy: 1.6.2
causes: [release-memory-leak]
objective:
  seconds: 8
  serve:
    readers: {share: 0.95, within: 2}
  confirmed: 0.7
  max_changes: 4
  memory_growth: 5
  expect:
    - en: share of product cards with the field sku, which the warehouse needs
      ru: доля карточек товара с полем sku, которое нужно складу
      check: share("product", has="body.sku") >= 0.5
hints:
  - en: Look at the shop's memory. Does it grow with time, or with requests?
    ru: Посмотри на память магазина. Она растёт со временем или с числом запросов?
  - en: >
      Two of the latest releases add a cache. For each, ask what its key is and what limits its
      size.
    ru: >
      Два последних релиза добавляют по кэшу. Для каждого выясни, каков его ключ и что ограничивает
      размер.
  - en: Read `stand release diff 1.6.1`, then return to 1.6.0 with `stand release deploy 1.6.0`.
    ru: >
      Прочитай `stand release diff 1.6.1` и вернись на 1.6.0 командой `stand release deploy 1.6.0`.
explanation:
  en: >
    Release 1.6.1 caches a compressor by request. No request repeats and the cache has no limit, so
    each product card keeps over 100 KB until the process reaches 512 MB and is killed. A restart
    only begins the climb again. The cache of 1.6.2 is bounded and harmless, and 1.0.0 lacks the
    article number.
  ru: >
    Релиз 1.6.1 кэширует компрессор по запросу. Запросы не повторяются, а кэш не ограничен, и каждая
    карточка оставляет в памяти больше 100 КБ, пока процесс не дойдёт до 512 МБ и не будет убит.
    Перезапуск лишь начинает рост заново. Кэш из 1.6.2 ограничен и безвреден, а в 1.0.0 нет
    артикула.
cures:
  right: [{deploy: 1.6.0}]
  wrong: [{restart: shop}]
  also: [rollback]
