title:
  en: The provider's endpoint became a black hole
  ru: Адрес провайдера стал чёрной дырой
level: 2
pager:
  en: Checkout hangs, and the catalogue has begun to fail. The provider's status page is green.
  ru: Оформление заказа зависает, начал падать и каталог. На странице статуса провайдера всё зелёное.
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 4}
inject:
  - fault: black-hole
causes: [requests-black-holed]
objective:
  max_changes: 4
  serve:
    buyers: {share: 0.8, within: 2}
    readers: {share: 0.8, within: 1}
  confirmed: 0.8
  expect:
    - en: failed payment attempts
      ru: неудачные попытки оплаты
      check: metric("shop_payment_requests_total", result="error") == 0
hints:
  - en: The pool is full of orders that wait for payment. Look at these calls from payment's side.
    ru: Пул занят заказами, которые ждут оплату. Посмотри на эти вызовы со стороны оплаты.
  - en: >
      The shop has calls in progress, and payment has none: no request, no log record, no
      `POST /pay` span. They are lost on the way.
    ru: >
      У магазина вызовы идут, а у оплаты их нет: ни запросов, ни записей в логе, ни спанов
      `POST /pay`. Они пропадают по дороге.
  - en: >
      The provider has two endpoints. See `stand provider status`, and change to the other one, for
      example with `stand provider set --endpoint standby`.
    ru: >
      У провайдера два адреса. Посмотри `stand provider status` и переключись на другой, например
      командой `stand provider set --endpoint standby`.
explanation:
  en: >
    The endpoint accepted connections and discarded their data. Each attempt lasted its whole
    timeout while it held a database connection, and payment itself was idle and healthy. A refused
    connection fails at once; a black hole is visible only as the difference between the client's
    signals and the server's. A shorter timeout protects the catalogue, but only failover restores
    orders.
  ru: >
    Адрес принимал соединения и выбрасывал их данные. Каждая попытка длилась весь таймаут и держала
    соединение с базой, а сама оплата простаивала и была здорова. Отказ в соединении заметен сразу;
    чёрная дыра видна только по расхождению сигналов клиента и сервера. Короткий таймаут спасает
    каталог, но заказы возвращает только переключение на другой адрес.
cures:
  right:
    - provider: {endpoint: other}
  wrong: {payment_timeout: 1}
  also: [payment_timeout, bulkhead_orders, breaker_enabled]
