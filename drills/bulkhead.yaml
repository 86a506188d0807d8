title:
  en: A bulkhead for orders
  ru: Переборка для заказов
story:
  en: >
    Payment is slow, and orders share a pool of five connections with the catalogue. Then a bulkhead
    limits the orders in progress, and then a part of it is reserved for VIP buyers. What happens to
    the catalogue, and to the other buyers' part?
  ru: >
    Оплата замедлилась, а пул из пяти соединений у заказов и каталога общий. Затем переборка
    ограничивает число заказов в работе, а потом её часть закрепляют за VIP-покупателями. Что будет
    с каталогом и сколько мест останется остальным покупателям?
debrief:
  en: >
    Payment is slow, orders hold all five connections, and the catalogue becomes slow too. The
    bulkhead allows orders three connections and rejects further orders immediately, so the
    catalogue is not affected. Then one of the three is reserved for VIP buyers.
  ru: >
    Оплата замедлилась, заказы держат все пять соединений, и каталог замедляется вместе с ними.
    Переборка отдаёт заказам три соединения и сразу отказывает лишним, так что каталог не страдает.
    Затем одно из трёх закрепляют за VIP-покупателями.
proves: [bulkhead_orders, bulkhead_vip]
load:
  buyers: {scenario: checkout+cart, rate: 5}
  readers: {scenario: product, rate: 8}
plot:
  median card, seconds: percentile(50, "product")
  waiting for a connection: gauge("shop_db_pool_waiting")
  orders in the bulkhead: gauge("shop_bulkhead_in_use")
phases:
  - name: healthy
    seconds: 2
  - name: slow payment
    seconds: 4
    set: {delay_ms: 2500, db_pool_timeout: 2}
    expect:
      share of cards slower than half a second: share("product", slower_than=0.5) > 0.3
  - name: bulkhead
    seconds: 4
    set: {bulkhead_orders: 3}
    ask: [share of cards served]
    expect:
      share of cards served: share("product", status=200) == 1
      seconds per card: percentile(50, "product") < phase("healthy", percentile(50, "product")) + 0.15
      peak orders in the bulkhead: peak("shop_bulkhead_in_use") == bulkhead_orders
      share of orders rejected: share("order", status=503, detail="bulkhead full") > 0.5
      seconds per rejection: percentile(50, "order", detail="bulkhead full") < 0.25
      carts left intact: count("cart", has="body.items.0.qty") == count("order", status="failed")
  - name: a VIP share
    seconds: 4
    set: {bulkhead_vip: 1}
    load:
      buyers: {scenario: checkout, rate: 5}
      vip: {scenario: checkout, users: 1, buyers: vip, start: 1}
    ask: [peak orders in the shared compartment]
    expect:
      share of VIP orders paid: share("order", stream="vip", status=201) == 1
      peak orders in the VIP compartment: peak("shop_bulkhead_in_use", compartment="vip") == bulkhead_vip
      peak orders in the shared compartment: peak("shop_bulkhead_in_use", compartment="shared") == bulkhead_orders - bulkhead_vip
