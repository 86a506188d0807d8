title:
  en: Pay outside the transaction
  ru: Оплата вне транзакции
story:
  en: >
    Payment takes three seconds, and the pool has five connections. At first an order pays inside
    its transaction. Then it commits as pending, pays, and is marked as paid. Finally payment fails.
    What happens to the pool, and to the stock?
  ru: >
    Оплата идёт три секунды, в пуле пять соединений. Сначала заказ оплачивается внутри своей
    транзакции. Затем он сохраняется как ожидающий, оплачивается и отмечается оплаченным. В конце
    оплата отказывает. Что станет с пулом и с остатками на складе?
debrief:
  en: >
    Payment takes three seconds, and each order holds one of five connections for that time, so the
    catalogue waits behind the orders. In two phases, an order commits as pending, releases the
    connection, pays, and is then marked as paid. Payment is as slow as before, and the pool is
    idle. If payment fails, the shop must restore the stock itself, because nothing is rolled back.
  ru: >
    Оплата идёт три секунды, и всё это время заказ держит одно из пяти соединений, так что каталог
    стоит в очереди за заказами. В две фазы заказ сохраняется как ожидающий, отпускает соединение,
    оплачивается и возвращается отметить оплату. Оплата не стала быстрее, а пул свободен. Если же
    оплата не прошла, товар приходится возвращать на склад самим: откатывать уже нечего.
proves: [checkout_mode]
setup: {delay_ms: 3000, db_pool_timeout: 3}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 5}
plot:
  Pool:
    connections in use: mean("shop_db_pool_size") - mean("shop_db_pool_available")
    requests waiting: peak("shop_db_pool_waiting")
  Seconds:
    a card: percentile(50, "product")
    an order: percentile(50, "order")
phases:
  - name: one transaction
    seconds: 4
    expect:
      peak requests waiting for the pool: peak("shop_db_pool_waiting") >= 3
      # The pool is full after a second, and no payment can end before 2.4 s.
      seconds for a card once the pool is full: percentile(50, "product", sent_since=1.1, sent_until=1.7) > 0.8
  - name: two phases
    seconds: 5
    set: {checkout_mode: two_phase}
    ask: [connections in use on average]
    expect:
      share of orders that are paid: share("order", status=201) == 1
      seconds for an order: percentile(50, "order") > 0.8 * delay_ms / 1000
      connections in use on average: mean("shop_db_pool_size") - mean("shop_db_pool_available") < db_pool_max / 2
      seconds for a card: >
        percentile(50, "product")
        < phase("one transaction", percentile(50, "product", sent_since=1.1, sent_until=1.7)) / 3
  - name: payment fails
    seconds: 2
    set: {delay_ms: 50, fail_rate: 1}
    ask: [units of stock lost]
    expect:
      share of orders that fail: share("order", status=502) == 1
      orders left pending: audit("pending_orders") == 0
      units of stock lost: audit("stock_unaccounted", "amount") - phase("one transaction", audit("stock_unaccounted", "amount")) == 0
