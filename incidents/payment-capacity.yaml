title:
  en: More orders came than payment could serve
  ru: Заказов было больше, чем могла принять оплата
level: 2
pager:
  en: >
    A sale has begun. Everything is slow, and the business wants every order taken. The database has
    no connections to spare.
  ru: >
    Началась распродажа. Тормозит всё, а бизнес требует принять каждый заказ. Лишних соединений у
    базы нет.
draw: {capacity: 2.5 to 3.2}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 4}
fault: {capacity: $capacity}
causes: [payment-capacity]
objective:
  serve:
    readers: {share: 0.85, within: 1}
    buyers: {share: 0.85, within: 1}
  paid: 0.2
  fresh_prices: true
  max_changes: 4
  expect:
    - {en: connections in the pool, ru: соединения в пуле, check: db_pool_max <= 5}
hints:
  - en: The pool is full. Find out who holds its connections, and for how long.
    ru: Пул занят целиком. Выясни, кто держит соединения и как долго.
  - en: >
      However many payments you send, the same number a second finish. The rest wait at the
      provider.
    ru: >
      Сколько платежей ни отправь, в секунду завершается одно и то же число. Остальные ждут у
      провайдера.
  - en: Take the order now and pay later. Set checkout_mode to queue.
    ru: >
      Принимай заказ сейчас, а плати потом: поставь checkout_mode в queue.
explanation:
  en: >
    Payment could serve $capacity a second, and 8 came. It looked slow, but the time was spent in
    its queue, and its rate was flat. A bulkhead saves the catalogue by refusing orders; a queue
    takes them all and pays at the provider's pace. That only buys time: the backlog grows until the
    sale ends.
  ru: >
    Оплата успевала $capacity платежа в секунду, а приходило 8. Она казалась медленной, но время
    уходило в её очереди, а темп не менялся. Переборка спасает каталог ценой отказов; очередь
    принимает все заказы и платит в темпе провайдера. Это лишь отсрочка: хвост растёт до конца
    распродажи.
cures:
  right: {checkout_mode: queue}
  wrong: {bulkhead_orders: 3}
  also: [queue_workers]
