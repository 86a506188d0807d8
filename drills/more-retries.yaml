title:
  en: Three retries or nine
  ru: Три повтора или девять
story:
  en: >
    Payment fails a fifth of the attempts. The shop retries three times, and then somebody raises
    that to nine. Then payment goes down completely. What do the additional retries gain, and what
    do they cost?
  ru: >
    Оплата отказывает на каждой пятой попытке. Магазин повторяет три раза, потом кто-то поднимает
    это число до девяти. Затем оплата падает совсем. Что дают лишние повторы и чего они стоят?
debrief:
  en: >
    Payment fails one attempt in five. Three retries already hide nearly all failures, and raising
    them to nine changes nothing for buyers. Then payment goes down completely, and each order sends
    ten attempts and holds its connection for all ten.
  ru: >
    Оплата отказывает на каждой пятой попытке. Три повтора уже скрывают почти всё, и кто-то
    поднимает их число до девяти. Покупатели разницы не замечают. А потом оплата падает
    по-настоящему, и каждый заказ делает десять попыток, всё это время удерживая соединение.
proves: [payment_retries]
setup: {db_pool_max: 20}
load: {scenario: checkout, rate: 8}
plot:
  orders per second: rate("order")
  payment attempts per second: metric_rate("shop_payment_requests_total")
phases:
  - name: flaky, 3 retries
    seconds: 6
    set: {fail_rate: 0.2}
    expect:
      share of orders that are paid: share("order", status=201) ~ 1 - fail_rate ** (1 + payment_retries)
      attempts that failed: metric("shop_payment_requests_total", result="error") > 0
  - name: flaky, 9 retries
    seconds: 6
    set: {payment_retries: 9}
    expect:
      share of orders that are paid: share("order", status=201) ~ 1 - fail_rate ** (1 + payment_retries)
  - name: down, 9 retries
    seconds: 4
    set: {fail_rate: 1, delay_ms: 500}
    load: {scenario: checkout, rate: 3}
    expect:
      attempts per order: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
      seconds until the buyer gets an error: percentile(50, "order") ~ (1 + payment_retries) * delay_ms / 1000
      orders that are paid: count("order", status=201) == 0
