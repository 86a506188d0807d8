title:
  en: A newsletter brought more readers, and the shop served them
  ru: Рассылка привела больше читателей, и магазин справился
level: 2
pager:
  en: The request rate has jumped just after a configuration change. Security suspects a bot.
  ru: Частота запросов подскочила сразу после изменения настроек. Безопасность подозревает бота.
draw: {rate: 12 to 15}
load:
  buyers: {scenario: checkout, rate: 3, buyers: 401-900}
  readers: {scenario: product, rate: 2, buyers: 1-400}
  newsletter: {scenario: product, rate: $rate, buyers: 1-400, start: 4}
inject:
  - {at: 3, push: {set: {db_pool_timeout: 4}, origin: platform, note: Match the proxy's timeout}}
causes: [traffic-peak]
objective:
  serve:
    readers: {share: 0.85, within: 1}
    buyers: {share: 0.85, within: 1}
  paid: 0.8
  confirmed: 0.8
  fresh_prices: true
  max_changes: 4
hints:
  - en: More traffic is not a failure. Did errors or latency rise with it?
    ru: Рост трафика — ещё не сбой. Выросли ли вместе с ним ошибки или задержка?
  - en: Read the user ids in the logs. Do the new requests come from one client or from many?
    ru: Посмотри идентификаторы пользователей в логах. Новые запросы идут от одного клиента или от многих?
  - en: Hundreds of different buyers are reading, and all are served. Change nothing.
    ru: Каталог читают сотни разных покупателей, и все получают ответ. Ничего не меняй.
explanation:
  en: >
    A newsletter brought $rate more readers a second, from hundreds of accounts. Errors and latency
    did not move, and the change of a pool timeout could not create traffic. An alert on a cause,
    such as the request rate, pages people when no buyer suffers; alert on symptoms. A waiting room
    would have turned a good day into an outage.
  ru: >
    Рассылка добавила читателей: ещё $rate в секунду, с сотен разных учётных записей. Ошибки и
    задержка не изменились, а таймаут пула не мог создать трафик. Алерт на причину, например на
    частоту запросов, будит людей, когда покупатели не страдают; алерты нужны на симптомы. Зал
    ожидания превратил бы удачный день в аварию.
cures:
  right: []
  wrong: {waiting_room_rate: 0.5}
