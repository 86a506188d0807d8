title:
  en: Another service ran KEYS in the shop's Redis
  ru: Чужой сервис выполнял KEYS в Redis магазина
level: 2
pager:
  en: Carts and checkout take seconds. The catalogue is as fast as ever.
  ru: Корзина и оформление заказа занимают секунды. Каталог быстрый, как всегда.
draw: {keys: 250000 to 350000}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 4}
inject:
  - fault: {name: keys-scan, key_count: $keys}
causes: [redis-blocked]
objective:
  max_changes: 4
  serve:
    buyers: {share: 0.8, within: 1}
  confirmed: 0.8
hints:
  - en: Open the trace of a slow order, and find the spans that take the time.
    ru: Открой трейс медленного заказа и найди спаны, на которые уходит время.
  - en: >
      The simplest Redis commands wait, because Redis executes one command at a time. See what it
      spends its time on: the Redis dashboard, `stand redis-cli SLOWLOG GET 3` and
      `stand redis-cli CLIENT LIST`.
    ru: >
      Ждут даже простейшие команды: Redis выполняет их по одной. Посмотри, на что он тратит время:
      дашборд Redis, `stand redis-cli SLOWLOG GET 3` и `stand redis-cli CLIENT LIST`.
  - en: >
      The client reconnects when it is killed. Take the command away from its user:
      `stand redis-cli ACL SETUSER recommender -keys`.
    ru: >
      Отключённый клиент подключается снова. Отними команду у его пользователя:
      `stand redis-cli ACL SETUSER recommender -keys`.
explanation:
  en: >
    The recommender kept $keys keys in the shop's Redis, and looked them up with KEYS, which reads
    every key. Redis executes one command at a time, so each of the shop's commands waited behind
    those lookups. CLIENT KILL lasted a second, until the client reconnected; an ACL rule stopped it.
    The lasting repair is a set or SCAN in place of KEYS, and a Redis of its own.
  ru: >
    Сервис рекомендаций держал в Redis магазина $keys ключей и искал их командой KEYS, которая
    перебирает все ключи. Redis выполняет команды по одной, поэтому каждая команда магазина ждала
    за этими поисками. CLIENT KILL помогал на секунду, до переподключения; остановило клиента правило
    ACL. Исправить надолго: множество или SCAN вместо KEYS и отдельный Redis.
cures:
  right:
    - redis: ACL SETUSER recommender -keys
  wrong:
    - redis: CLIENT KILL USER recommender
