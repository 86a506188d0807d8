title:
  en: A request filter that backtracks
  ru: Фильтр запросов уходит в перебор
level: 3
pager:
  en: Pages that took milliseconds now often take several tenths of a second. There are no errors.
  ru: >
    Страницы, которые открывались за миллисекунды, теперь часто открываются за десятые доли секунды.
    Ошибок нет.
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 8}
  searchers: {scenario: search, users: 1, think: 0.1}
inject:
  - deploy: 1.4.1
  - deploy: 1.4.2
  - deploy: 1.4.3
causes: [release-regex]
objective:
  seconds: 6
  serve:
    readers: {share: 0.8, within: 0.15}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: share of product cards with the field url, which the mobile app needs
      ru: доля карточек товара с полем url, которое нужно мобильному приложению
      check: share("product", has="body.url") >= 0.5
    - en: the hash cost, which the security policy fixes
      ru: стоимость хеша, заданная политикой безопасности
      check: bcrypt_rounds >= 12
hints:
  - en: >
      Every route is slow, but PostgreSQL, Redis and payment are quick. Look at the shop's own CPU.
    ru: >
      Тормозят все маршруты, а PostgreSQL, Redis и оплата отвечают быстро. Посмотри на процессор
      самого магазина.
  - en: Run `stand profile`, and find the release that added the widest function.
    ru: Запусти `stand profile` и найди релиз, который добавил самую широкую функцию.
  - en: Read `stand release diff 1.4.2`, then return to 1.4.1 with `stand release deploy 1.4.1`.
    ru: >
      Прочитай `stand release diff 1.4.2` и вернись на 1.4.1 командой `stand release deploy 1.4.1`.
explanation:
  en: >
    Release 1.4.2 checks each search with a pattern that has several `.*` in a row. On text that
    does not match, the engine tries every way to divide it among them. It runs on the event loop,
    so all other requests wait too. A rule like it stopped Cloudflare in 2019. 1.4.3 has the same
    filter, and releases before 1.4.1 lack the link that the app needs.
  ru: >
    Релиз 1.4.2 проверяет каждый поиск шаблоном с несколькими `.*` подряд. На несовпадающем тексте
    движок перебирает все способы поделить его между ними. Это идёт в цикле событий, поэтому ждут и
    все остальные запросы. Похожее правило остановило Cloudflare в 2019 году. В 1.4.3 тот же фильтр,
    а до 1.4.1 нет ссылки, нужной приложению.
cures:
  right: [{deploy: 1.4.1}]
  wrong: [rollback]
  also: [rollback]
