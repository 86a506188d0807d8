title: {en: Everything hangs, ru: Всё зависает}
story:
  en: The provider stops responding. Then a slow query holds the only database connection.
  ru: Провайдер перестаёт отвечать. Затем медленный запрос занимает единственное соединение с базой.
setup: {order_deadline: 2, payment_timeout: 1.5, payment_retries: 10, db_pool_timeout: 20}
phases:
  - name: healthy
    seconds: 1
    load: {scenario: checkout, users: 1, think: 0.2, buyers: 10-19, timeout: 10}
    expect:
      share of orders paid: share("order", status=201) > 0.5
  - name: the provider hangs
    seconds: 1
    set: {hang_rate: 1}
    load: {scenario: checkout, herd: 3, buyers: 1-3, timeout: 10}
    expect:
      share of buyers told that the order timed out: share("order", status=504) == 1
      median seconds per order: 1.8 < percentile(50, "order") < 5
  # The failed orders left their carts full, so these buyers need no connection before the order.
  - name: no free connection
    seconds: 2
    set: {hang_rate: 0, db_pool_max: 1, db_delay_ms: 7000}
    load:
      reader: {scenario: product, herd: 1}
      buyers: {scenario: order, herd: 3, buyers: 1-3, start: 1, timeout: 10}
    expect:
      share of buyers told that the order timed out: share("order", status=504) == 1
      median seconds per order: 1.8 < percentile(50, "order") < 5
