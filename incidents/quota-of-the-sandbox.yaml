title:
  en: The sandbox's payment quota reached production
  ru: Квота тестового контура попала в прод
level: 2
pager:
  en: Sales have dropped to a fraction of the usual, and checkout is slow.
  ru: Продажи упали в несколько раз, оформление заказа тормозит.
draw: {delay: 950 to 1100, limit: 1 to 2}
load:
  buyers: {scenario: checkout, rate: 8}
  readers: {scenario: product, rate: 4, hot_products: 5, hot_share: 1}
fault: {delay_ms: $delay}
inject:
  - push: {set: {db_pool_max: 20}, origin: dba, note: Size the pool for the card checks}
  - at: 1
    push: {set: {rate_limit: 200}, origin: checkout, note: Limit abusive clients}
  - at: 3
    push:
      set: {retry_backoff_ms: 100, payment_rate_limit: $limit}
      origin: config-sync
      note: Follow the provider's integration guide
  - at: 4
    push: {set: {shed_max_in_flight: 500}, origin: config-sync, note: Apply the platform defaults}
causes: [limit-too-low]
objective:
  serve:
    buyers: {share: 0.85, within: 2.5}
  paid: 0.8
  confirmed: 0.8
  fresh_prices: true
  max_changes: 4
  expect:
    - en: share of requests that succeed
      ru: доля успешных запросов
      check: share(status="ok", sent_since=0, sent_until=4) >= 0.95
hints:
  - en: Compare the orders with the payment attempts. Is the provider slower than before?
    ru: Сравни заказы и попытки оплаты. Стал ли провайдер медленнее, чем раньше?
  - en: The attempts are flat at a round number, and orders wait before the call. Three changes set a limit.
    ru: Число попыток упёрлось в круглое значение, а заказы ждут до вызова. Лимиты задали три изменения.
  - en: Revert only the change that set payment_rate_limit.
    ru: Отмени только то изменение, которое задало payment_rate_limit.
explanation:
  en: >
    The provider's guide gives the quota of its sandbox, and payment_rate_limit was set to $limit a second
    with 8 orders a second arriving. Orders waited for a permit and held their connections. The other
    two limits were never reached, and the provider's usual $delay ms needs the larger pool of the first
    change. A rate that is flat at a round number is a limit: find the one whose rejections grow.
  ru: >
    В руководстве провайдера указана квота тестового контура, и payment_rate_limit поставили в $limit
    в секунду при 8 заказах в секунду. Заказы ждали разрешения и держали соединения. До двух других
    лимитов трафик не дошёл, а обычным $delay мс провайдера нужен увеличенный пул из первого изменения.
    Частота, упёршаяся в круглое число, — это лимит: найди тот, у которого растут отказы.
cures:
  right: [{revert: payment_rate_limit}]
  wrong: [{revert: rate_limit}]
  also: [payment_rate_limit]
