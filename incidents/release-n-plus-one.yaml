title:
  en: One query for each product
  ru: По запросу на каждый товар
level: 1
pager:
  en: The product list takes seconds to open. Single product pages are quicker.
  ru: Список товаров открывается секундами. Страницы отдельных товаров быстрее.
load:
  buyers: {scenario: checkout, rate: 2}
  browsers: {scenario: list, rate: 1}
  readers: {scenario: product, rate: 5}
inject:
  - deploy: 1.3.0
  - deploy: 1.3.1
  - deploy: 1.3.2
causes: [release-n-plus-one]
objective:
  seconds: 6
  serve:
    browsers: {share: 0.8, within: 0.25}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: share of product lists with the field page_count, which the site's pager needs
      ru: доля списков товаров с полем page_count, которое нужно сайту для перелистывания
      check: share("list", has="body.page_count") >= 0.5
    - {en: connections in the pool, ru: соединений в пуле, check: db_pool_max <= 15}
hints:
  - en: Open the trace of a slow request. Where does its time go?
    ru: Открой трейс медленного запроса. На что уходит время?
  - en: One statement runs twenty times in each request. Find the release that added it.
    ru: Один и тот же SQL выполняется двадцать раз за запрос. Найди релиз, который его добавил.
  - en: Read `stand release diff 1.3.1`, then return to 1.3.0 with `stand release deploy 1.3.0`.
    ru: >
      Прочитай `stand release diff 1.3.1` и вернись на 1.3.0 командой `stand release deploy 1.3.0`.
explanation:
  en: >
    Release 1.3.1 asks for the sales rank of each product on the page, and each such query reads
    every order line. That is quick on a developer's small database. 1.3.2 inherits the loop, and
    1.0.0 lacks the page count. A larger pool only lets more of these queries compete for the same
    CPU.
  ru: >
    Релиз 1.3.1 запрашивает место в продажах для каждого товара на странице, и каждый такой запрос
    читает все строки заказов. На маленькой базе разработчика это быстро. 1.3.2 наследует этот цикл,
    а в 1.0.0 нет числа страниц. Больший пул лишь пустит больше таких запросов делить тот же
    процессор.
cures:
  right: [{deploy: 1.3.0}]
  wrong: [rollback]
  also: [rollback]
