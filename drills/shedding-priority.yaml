title:
  en: Load shedding by priority
  ru: Сброс нагрузки по приоритетам
story:
  en: >
    The shop admits ten concurrent requests, and sheds by priority: the catalogue may use 70 % of
    the slots, the cart 90 %, and orders all of them. Slow orders occupy seven slots, and then nine.
    Which requests are still served?
  ru: >
    Магазин принимает десять запросов одновременно и сбрасывает нагрузку по приоритетам: каталогу
    доступно 70 % мест, корзине 90 %, заказам все. Медленные заказы занимают семь мест, а затем
    девять. Какие запросы ещё обслуживаются?
debrief:
  en: >
    The shop admits ten concurrent requests, and slow orders occupy the slots. With seven slots in
    use it sheds the catalogue, and with nine also the cart. The last slot is reserved for an order.
  ru: >
    Магазин принимает десять запросов одновременно, и места занимают медленные заказы. Когда занято
    семь, он отбрасывает каталог, когда девять — ещё и корзину. Последнее место остаётся для того,
    кто платит.
proves: [shed_max_in_flight]
setup: {delay_ms: 5000, db_pool_max: 12}
plot:
  requests in progress: gauge("http_requests_in_progress")
  catalogue shed per second: metric_rate("shop_shed_total", priority="catalogue")
  cart shed per second: metric_rate("shop_shed_total", priority="cart")
phases:
  - name: buyers fill their carts
    seconds: 1
    load: {scenario: add, herd: 20, buyers: 1-20}
  - name: seven slots in use
    seconds: 3
    set: {shed_max_in_flight: 10}
    load:
      slow: {scenario: order, herd: 7, buyers: 1-7}
      readers: {scenario: product, rate: 5, start: 1.5}
      carts: {scenario: cart, users: 1, think: 0.2, start: 1.5}
    ask: [share of the catalogue shed, share of carts served]
    expect:
      share of the catalogue shed: share("product", detail="overloaded") == 1
      share of carts served: share("cart", status=200) == 1
  - name: nine slots in use
    seconds: 3
    load:
      slow: {scenario: order, herd: 9, buyers: 8-16}
      carts: {scenario: cart, rate: 5, start: 1.5}
      late: {scenario: order, herd: 1, buyers: 20, start: 2}
    ask: [share of carts shed]
    expect:
      share of carts shed: share("cart", detail="overloaded") == 1
      share of orders paid: share("order", status=201) == 1
