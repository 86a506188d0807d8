title:
  en: The burst ended, and the overload did not
  ru: Всплеск прошёл, а перегрузка осталась
level: 3
pager:
  en: >
    Traffic is at the level that the shop served all day, but no order is confirmed. The provider
    says that it is charging at full speed.
  ru: >
    Трафик такой же, какой магазин выдерживал весь день, но ни один заказ не подтверждается.
    Провайдер говорит, что списывает деньги на полной скорости.
draw: {burst: 55 to 65}
setup: {checkout_mode: two_phase, payment_timeout: 2}
load:
  buyers: {scenario: checkout, rate: 7, buyers: 1-700}
  burst: {scenario: checkout, herd: $burst, buyers: 701-900}
fault: {capacity: 12, delay_ms: 1000}
inject:
  - {at: 5, wait: 1}  # the page comes after the burst
causes: [metastable-overload]
objective:
  max_changes: 4
  serve:
    buyers: {share: 0.8, within: 2.5}
  confirmed: 0.8
hints:
  - en: Compare three rates. Orders, the shop's payment attempts, and what payment completes.
    ru: Сравни три частоты. Заказы, попытки оплаты у магазина и то, что оплата успевает выполнить.
  - en: >
      Payment could serve the orders, but not four attempts for each. It serves every attempt from
      its queue after the shop has given up on it, so each one times out and is repeated.
    ru: >
      Заказы оплата бы потянула, а по четыре попытки на каждый нет. Каждую попытку она берёт из
      очереди, когда магазин её уже бросил, поэтому все они кончаются таймаутом и повторяются.
  - en: >
      Break the loop. Limit the retries with retry_budget=0.1, and turn on deadline_propagation, so
      that payment drops what nobody waits for. The queue then needs some time to drain.
    ru: >
      Разорви петлю. Ограничь повторы через retry_budget=0.1 и включи deadline_propagation, чтобы
      оплата отбрасывала то, чего никто не ждёт. Очереди понадобится время, чтобы рассосаться.
explanation:
  en: >
    Payment could serve 12 calls a second, and 7 orders came. One burst of $burst orders made its
    queue longer than the timeout. From then on each order made four attempts, 28 a second, and
    payment spent all its capacity on calls that had timed out. The retries sustained the overload
    without its trigger. A restart of payment empties the queue, but only until the next burst.
  ru: >
    Оплата тянула 12 вызовов в секунду, заказов приходило 7. Один всплеск из $burst заказов сделал её
    очередь длиннее таймаута. С этого момента каждый заказ давал четыре попытки, 28 в секунду, и вся
    мощность оплаты уходила на вызовы, которых уже не ждали. Повторы поддерживали перегрузку без
    исходного повода. Перезапуск оплаты опустошает очередь, но лишь до следующего всплеска.
cures:
  right: {retry_budget: 0.1, deadline_propagation: on}
  wrong: {db_pool_max: 20}
  also: [payment_retries, payment_rate_limit, breaker_enabled, idempotency_enabled, restart, bounce]
