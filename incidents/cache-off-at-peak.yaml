title:
  en: The cache was turned off at the peak
  ru: Кэш выключили в час пик
level: 2
pager:
  en: Product pages take seconds to open, and some do not open at all.
  ru: Страницы товаров открываются по нескольку секунд, а некоторые не открываются совсем.
draw: {delay: 330 to 380}
setup: {cache_enabled: on, cache_ttl: 600, db_pool_max: 3}
load:
  buyers: {scenario: checkout, rate: 2}
  readers: {scenario: product, rate: 13, hot_products: 5, hot_share: 1}
fault: {db_delay_ms: $delay}
inject:
  - push: {set: {mail_mode: queue}, origin: config-sync, note: Send order confirmations}
  - at: 2
    push: {set: {cache_ttl_jitter: 0.1}, origin: dba, note: Spread the expiry of cards}
  - at: 4
    push:
      set: {cache_enabled: off, session_ttl: 5400}
      origin: config-sync
      note: Promote the values that were tested on staging
  - at: 5
    push: {set: {db_pool_timeout: 3}, origin: checkout, note: Align the pool wait with the SLO}
causes: [cache-disabled]
objective:
  serve:
    readers: {share: 0.85, within: 1}
    buyers: {share: 0.75, within: 2}
  confirmed: 0.75
  max_changes: 4
  expect:
    - en: confirmations sent
      ru: отправленные подтверждения
      check: metric("shop_mail_total", result="sent") >= 1
hints:
  - en: The traffic has not grown. Has a read become slower, or are there more reads of the database?
    ru: Трафик не вырос. Чтение стало медленнее или чтений из базы стало больше?
  - en: Each read takes as long as before, but the cache hits have stopped. Read `stand history`.
    ru: Каждое чтение длится как раньше, но попадания в кэш прекратились. Прочитай `stand history`.
  - en: The values from staging include cache_enabled. Revert only that change.
    ru: Среди значений со staging есть cache_enabled. Отмени только это изменение.
explanation:
  en: >
    Staging runs without a cache, and its values were promoted at the peak. A card's query has always
    taken $delay ms, so three connections serve about 8 cards a second, and 13 were requested. The
    pool timeout changed later and only altered the error's timing. A cache that the database cannot
    do without is capacity: treat its switch as you would treat removing servers.
  ru: >
    На staging кэша нет, и его значения перенесли в час пик. Запрос карточки всегда занимал $delay мс,
    поэтому три соединения отдают около 8 карточек в секунду, а запрашивали 13. Таймаут пула изменили
    позже, и он лишь сдвинул момент ошибки. Кэш, без которого база не справляется, — это мощность:
    выключать его так же опасно, как убирать серверы.
cures:
  right: [{revert: cache_enabled}]
  wrong: [{revert: db_pool_timeout}]
  also: [cache_enabled, db_pool_max]
