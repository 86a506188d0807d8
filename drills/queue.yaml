title:
  en: A queue, and a worker that is killed
  ru: Очередь и аварийно остановленный воркер
story:
  en: >
    Payment takes two seconds. Then orders go through a queue, and a worker pays for them. The
    worker is killed during its payments, and started again. How long does a buyer wait, and how
    often is the buyer charged?
  ru: >
    Оплата идёт две секунды. Затем заказы пускают через очередь, и оплачивает их воркер. Воркер
    погибает посреди платежей, и его запускают снова. Сколько ждёт покупатель и сколько раз у него
    спишут деньги?
debrief:
  en: >
    Payment takes two seconds and every buyer waits for it. With a queue, the order and its job
    commit together and the buyer gets 202 immediately. The wait now shows as the depth and age of
    the queue. Then the worker is killed during four payments. Their jobs are delivered again with
    the same keys, and no buyer is charged twice.
  ru: >
    Оплата идёт две секунды, и её ждёт каждый покупатель. С очередью заказ и задача сохраняются
    одной транзакцией, и покупатель сразу получает 202; ожидание переезжает в очередь, где видно по
    её глубине и возрасту. Затем воркер погибает посреди четырёх платежей. Их задачи доставляются
    повторно, с теми же ключами, и дважды не платит никто.
proves: [checkout_mode]
setup: {delay_ms: 2000}
plot:
  jobs in the queue: gauge("shop_queue_depth", kind="pay")
  age of the oldest, seconds: gauge("shop_queue_oldest_age_seconds", kind="pay")
  seconds for an order: percentile(50, "order")
phases:
  - name: no queue
    seconds: 2
    load: {scenario: checkout, rate: 2}
    expect:
      seconds for an order: percentile(50, "order") > 0.8 * delay_ms / 1000
  - name: queue
    seconds: 4
    set: {checkout_mode: queue}
    load: {scenario: checkout, rate: 6}
    ask: [seconds for an order]
    expect:
      share of orders accepted as pending: share("order", status=202) == 1
      seconds for an order: percentile(50, "order") < delay_ms / 1000 / 3
      peak jobs in the queue: peak("shop_queue_depth", kind="pay") > 2 * queue_workers
      seconds that the oldest has waited: peak("shop_queue_oldest_age_seconds", kind="pay") > 1
  - name: the worker is killed
    seconds: 1
    load: {scenario: checkout, rate: 3}
    do:
      - {kill: worker}
    expect:
      share of orders still accepted: share("order", status=202) == 1
  - name: redelivery
    seconds: 30
    set: {delay_ms: 50}
    do:
      - {start: worker}
    until: gauge("shop_queue_depth", kind="pay") == 0
    ask: [charges per order]
    expect:
      repeats that charged nothing: metric("payment_replays_total") > 0
      paid orders: audit("paid_orders") == overall(count("order"))
      charges per order: audit("net_charges") / audit("paid_orders") == 1
