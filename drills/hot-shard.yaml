title:
  en: A hot shard
  ru: Горячий шард
story:
  en: >
    Each of four shards can serve 4 payments per second, and 8 orders arrive, spread evenly. Then
    the total stays the same, but most orders come from the buyers of shard 1. How many orders can
    that shard pay for?
  ru: >
    Каждый из четырёх шардов тянет 4 платежа в секунду, а заказов приходит 8, поровну на все шарды.
    Затем сумма остаётся прежней, но большинство заказов идёт от покупателей шарда 1. Сколько
    заказов он сможет оплатить?
debrief:
  en: >
    Each of four shards can serve 4 payments per second, and 8 orders arrive: half of the capacity.
    Then four in five come from the buyers of one shard. The total has not changed, but that shard
    is overloaded and its queue grows, while the other three are almost idle and cannot help.
  ru: >
    Каждый из четырёх шардов тянет 4 платежа в секунду, а заказов приходит 8: половина мощности.
    Затем четыре заказа из пяти начинают идти от покупателей одного шарда. Сумма прежняя, но этот
    шард перегружен и его очередь растёт, а три остальных почти простаивают и помочь не могут.
proves: [capacity, shards]
setup: {shards: 4, capacity: 4, db_pool_min: 20, db_pool_max: 50}
plot:
  seconds for an order, median:
    shard 1: percentile(50, "order", shard=1)
    shard 2: percentile(50, "order", shard=2)
  payments:
    in the provider's queues: peak("payment_queue_depth")
phases:
  - name: warm pool
    seconds: 30
    load: none
    until: gauge("shop_db_pool_size") >= db_pool_min
  - name: even
    seconds: 4
    load: {scenario: checkout, rate: 8}
    expect:
      shard 1's share of orders: metric("shop_shard_orders_total", shard=1) / count("order") ~ 1 / shards
      mean queue at the provider: mean("payment_queue_depth") < 3
  - name: skewed
    seconds: 8
    load: {scenario: checkout, rate: 8, hot_shard: 1, hot_shard_share: 0.8}
    expect:
      shard 1's share of orders: metric("shop_shard_orders_total", shard=1) / count("order") > 0.7
      paid orders per second in shard 1, its capacity: 0.8 * capacity < goodput("order", shard=1, since=2) < 1.2 * capacity
      median seconds for its later orders: percentile(50, "order", shard=1, sent_since=4) > 2
      median seconds in shard 2: percentile(50, "order", shard=2) < percentile(50, "order", shard=1) / 3
