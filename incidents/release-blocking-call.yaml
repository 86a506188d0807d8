title:
  en: A password check on the event loop
  ru: Проверка пароля в цикле событий
level: 2
pager:
  en: Pages that took milliseconds now often take several tenths of a second. There are no errors.
  ru: >
    Страницы, которые открывались за миллисекунды, теперь часто открываются за десятые доли секунды.
    Ошибок нет.
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 8}
  newcomers: {scenario: login, users: 1, think: 0.03}
inject:
  - deploy: 1.5.0
  - deploy: 1.5.1
  - deploy: 1.5.2
causes: [release-blocking-call]
objective:
  seconds: 6
  serve:
    readers: {share: 0.85, within: 0.1}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: share of product cards with the field in_stock, which the mobile app needs
      ru: доля карточек товара с полем in_stock, которое нужно мобильному приложению
      check: share("product", has="body.in_stock") >= 0.5
    - en: the hash cost, which the security policy fixes
      ru: стоимость хеша, заданная политикой безопасности
      check: bcrypt_rounds >= 12
hints:
  - en: >
      Clients wait longer than the traces of their requests last. What is the shop doing meanwhile?
    ru: Клиенты ждут дольше, чем длятся трейсы их запросов. Чем в это время занят магазин?
  - en: Run `stand profile`. One function holds the event loop; find the release that changed it.
    ru: >
      Запусти `stand profile`. Одна функция занимает цикл событий; найди релиз, который её изменил.
  - en: Read `stand release diff 1.5.1`, then return to 1.5.0 with `stand release deploy 1.5.0`.
    ru: >
      Прочитай `stand release diff 1.5.1` и вернись на 1.5.0 командой `stand release deploy 1.5.0`.
explanation:
  en: >
    Release 1.5.1 calls bcrypt directly instead of in a thread. A login takes as long as before, but
    the event loop serves nobody else during it, so the symptom appears on other routes. 1.5.2 also
    touches login and is harmless, but it contains 1.5.1. 1.0.0 lacks the field that the app needs.
  ru: >
    Релиз 1.5.1 вызывает bcrypt напрямую, а не в потоке. Вход длится столько же, но цикл событий в
    это время никого не обслуживает, и симптом виден на других маршрутах. 1.5.2 тоже меняет вход и
    безвреден, но содержит 1.5.1. В 1.0.0 нет поля, нужного приложению.
cures:
  right: [{deploy: 1.5.0}]
  wrong: [rollback]
  also: [rollback]
