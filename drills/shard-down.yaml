title:
  en: A shard is down
  ru: Отказал шард
story:
  en: >
    Buyers are split evenly over four shards, each with its own payment partition and breaker. The
    partition of shard 2 fails. What share of orders succeeds, and which buyers see the errors?
  ru: >
    Покупатели поровну распределены по четырём шардам, у каждого своя часть оплаты и свой
    выключатель. Часть оплаты шарда 2 отказывает. Какая доля заказов проходит и какие покупатели
    видят ошибки?
debrief:
  en: >
    Buyers are split over four shards, each with its own payment partition and breaker. One
    partition fails. In total, three orders in four succeed, which looks like random failures. The
    `shard` label shows the real distribution: most buyers are not affected, and a quarter cannot
    pay at all.
  ru: >
    Покупатели распределены по четырём шардам, у каждого своя часть оплаты и свой выключатель. Одна
    часть отказала. В сумме проходят три заказа из четырёх, и это похоже на случайные сбои. Метка
    `shard` показывает, что происходит на самом деле: большинство ничего не замечает, а четверть не
    может заплатить вовсе.
proves: [shards, down_shard, breaker_enabled]
setup: {shards: 4, breaker_enabled: on}
load: {scenario: checkout, rate: 8}
plot:
  share of orders paid:
    everyone: share("order", status=201)
    shard 1: share("order", status=201, shard=1)
    shard 2: share("order", status=201, shard=2)
phases:
  - name: healthy
    seconds: 2
    expect:
      share of orders paid: share("order", status=201) == 1
  - name: shard 2 down
    seconds: 6
    set: {down_shard: 2}
    expect:
      share of all orders paid: share("order", status=201) ~ 1 - 1 / shards
      share paid in shard 2: share("order", status=201, shard=2) == 0
      errors labelled with shard 2: metric("shop_shard_orders_total", shard=2, result="error") ~ count("order") / shards
      errors labelled with any other: metric("shop_shard_orders_total", shard="1|3|4", result="error") == 0
      orders that shard 2's breaker rejected: count("order", shard=2, detail="circuit open") > 0
      other breakers that opened: metric("shop_breaker_opened_total", shard="1|3|4") == 0
