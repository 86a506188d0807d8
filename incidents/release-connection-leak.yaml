title:
  en: An early return keeps a connection
  ru: Ранний выход не возвращает соединение
level: 2
pager:
  en: Almost every request waits for five seconds and then fails.
  ru: Почти каждый запрос ждёт пять секунд и завершается ошибкой.
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 4}
  visitors: {scenario: cart, rate: 6}
inject:
  - deploy: 1.7.0
  - deploy: 1.7.1
  - deploy: 1.7.2
causes: [release-connection-leak]
objective:
  seconds: 6
  serve:
    readers: {share: 0.9, within: 1}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: share of changed carts with the field item_count, which the site's header needs
      ru: доля изменённых корзин с полем item_count, которое нужно шапке сайта
      check: share("add", has="body.item_count") >= 0.5
    - {en: connections in the pool, ru: соединений в пуле, check: db_pool_max <= 15}
hints:
  - en: The pool has no free connection. Ask pg_stat_activity what those connections are doing.
    ru: В пуле нет свободных соединений. Посмотри в pg_stat_activity, чем они заняты.
  - en: >
      PostgreSQL is idle, so the shop takes connections and does not return them. Which release
      changed that code?
    ru: >
      PostgreSQL простаивает: магазин берёт соединения и не возвращает их. Какой релиз менял этот
      код?
  - en: Read `stand release diff 1.7.2`, then return to 1.7.1 with `stand release deploy 1.7.1`.
    ru: >
      Прочитай `stand release diff 1.7.2` и вернись на 1.7.1 командой `stand release deploy 1.7.1`.
explanation:
  en: >
    Release 1.7.2 takes a connection before it checks for an empty cart, and that path returns
    without releasing it. Five views of an empty cart exhaust the pool while PostgreSQL does
    nothing. A larger pool or a restart lasts a few seconds. One rollback is enough; a second
    removes the item count that the site needs.
  ru: >
    Релиз 1.7.2 берёт соединение до проверки на пустую корзину, и на этом пути выходит, не вернув
    его. Пять просмотров пустой корзины исчерпывают пул, хотя PostgreSQL простаивает. Большего пула
    или перезапуска хватает на несколько секунд. Достаточно одного отката; второй уберёт число
    товаров, нужное сайту.
cures:
  right: [{deploy: 1.7.1}]
  wrong: [{set: {db_pool_max: 15}}]
  also: [rollback]
