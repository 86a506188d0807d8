title:
  en: A price changes behind the cache
  ru: Цена меняется в обход кэша
story:
  en: >
    A price changes in the database, first without a cache. Then the card is cached at the start of
    a phase, the price changes again, and the cache is not invalidated. When do buyers see the new
    price?
  ru: >
    Цена меняется в базе, сначала без кэша. Затем в начале фазы карточка попадает в кэш, цена
    меняется снова, а кэшу об этом не сообщают. Когда покупатели увидят новую цену?
debrief:
  en: >
    A price changes in the database, and the cache is not invalidated. Without a cache, buyers see
    the new price immediately. With a cache, they see the old price for the rest of the card's TTL.
    Every response is a 200, and no graph shows a problem.
  ru: >
    Цена меняется в базе, а кэшу об этом никто не сообщает. Без кэша покупатели видят новую цену
    сразу. С кэшем они видят старую весь остаток TTL карточки, все ответы при этом 200, и ни один
    график не показывает, что что-то не так.
proves: [cache_enabled, price]
load: {scenario: product, rate: 20, hot_products: 1, hot_share: 1}
plot:
  price that buyers see: average("body.price")
phases:
  - name: no cache
    seconds: 3
    do:
      - price: {product_id: 1, price: 200}
    expect:
      share of responses with the new price: share(has="body.price", equals=200) == 1
  - name: cache
    seconds: 13
    set: {cache_enabled: 1, cache_ttl: 10}
    do:
      - {at: 2, price: {product_id: 1, price: 300}}
    expect:
      seconds from the change at 2 s until buyers see it: first(has="body.price", equals=300) - 2 ~ cache_ttl - 2
      responses with a stale price: count(has="body.price", equals=200, sent_since=2) ~ load_rate * (cache_ttl - 2)
      errors that would reveal it: count(status="failed") == 0
