# Each scenario is an hour of `normal` traffic, `seconds` of the `event`, and 15 normal minutes.
scenarios:
  payment-outage:
    title: {en: Every order fails with 502 for 15 minutes, ru: Все заказы 15 минут получают 502}
    hint:
      en: Orders are a fifth of the requests. Divide the rate of all 5xx by the rate of all responses.
      ru: Заказы составляют пятую часть запросов. Раздели частоту всех 5xx на частоту всех ответов.
    is_outage: true
    seconds: 900
    normal: &day {rate: 50, errors: {500: 0.002}}
    event: {rate: 50, route: POST /api/orders, errors: {502: 1}}
  database-outage:
    title: {en: 16 % of all requests get 503 or 504 for 15 minutes, ru: 16 % всех запросов 15 минут получают 503 или 504}
    hint:
      en: A long range or a long `for` delays the alert, and so does a threshold near the error ratio.
      ru: Алерт запаздывает из-за длинного окна, долгого `for` или порога, близкого к доле ошибок.
    is_outage: true
    seconds: 900
    normal: *day
    event: {rate: 50, errors: {503: 0.09, 504: 0.07}}
  quiet-outage:
    title: {en: "At night, half of 1.2 requests per second fail for 15 minutes", ru: "Ночью половина из 1,2 запроса в секунду 15 минут получает 500"}
    hint:
      en: Few requests make few errors. Compare the share of errors, not their number.
      ru: При малом числе запросов мало и ошибок. Сравнивай долю ошибок, а не их число.
    is_outage: true
    seconds: 900
    normal: {rate: 1.2}
    event: {rate: 1.2, errors: {500: 0.5}}
  shop-down:
    title: {en: The shop is down for 15 minutes, ru: Магазин 15 минут не работает}
    hint:
      en: A shop that is down counts no errors. Look at `up`.
      ru: Неработающий магазин не считает ошибки. Посмотри на `up`.
    is_outage: true
    seconds: 900
    normal: *day
    event: &down {rate: 0, is_down: true}
  sale:
    title: {en: "A sale: 600 requests per second, 1.8 % of them 5xx", ru: "Распродажа: 600 запросов в секунду, из них 1,8 % получают 5xx"}
    hint:
      en: Many requests make many errors. Compare the share of errors with a threshold above 2 %.
      ru: При большом числе запросов много и ошибок. Сравнивай долю ошибок с порогом выше 2 %.
    seconds: 1200
    normal: *day
    event: {rate: 600, errors: {503: 0.018}}
  one-route:
    title: {en: "9 % of orders fail, which is 1.8 % of all requests", ru: "9 % заказов получают 502, это 1,8 % всех запросов"}
    hint:
      en: The task is about all responses. Sum over the routes and statuses before you divide.
      ru: В задании речь обо всех ответах. Просуммируй по маршрутам и статусам до деления.
    seconds: 1200
    normal: *day
    event: {rate: 50, route: POST /api/orders, errors: {502: 0.09}}
  burst:
    title: {en: Every request fails for 45 s, ru: Все запросы 45 с получают 503}
    hint:
      en: A burst stays in a range for the range's length. `for` must outlast the burst and the range.
      ru: Всплеск остаётся в окне на всю его длину. `for` должен быть дольше всплеска вместе с окном.
    seconds: 45
    normal: *day
    event: {rate: 50, errors: {503: 1}}
  restart:
    title: {en: The shop restarts in 45 s, ru: Магазин перезапускается за 45 с}
    hint:
      en: Wait with `for`, and use rate(), which handles counters that start again from 0.
      ru: Подожди с помощью `for` и используй rate(), которая учитывает сброс счётчиков в 0.
    seconds: 45
    normal: *day
    event: *down
  client-errors:
    title: {en: A scraper gets 404 and 429 for 20 minutes, ru: Парсер 20 минут получает 404 и 429}
    hint:
      en: Count only the statuses that match "5..".
      ru: Считай только статусы, подходящие под "5..".
    seconds: 1200
    normal: *day
    event: {rate: 100, errors: {404: 0.3, 429: 0.2}}
  no-traffic:
    title: {en: No request comes for 20 minutes, ru: 20 минут нет ни одного запроса}
    hint:
      en: A shop with no successful request may simply have no buyers.
      ru: Если успешных запросов нет, возможно, просто нет покупателей.
    seconds: 1200
    normal: {rate: 2}
    event: {rate: 0}
  idle-errors:
    title: {en: "An idle shop: 3 requests per minute, most of them 500", ru: "Простой: 3 запроса в минуту, большинство получает 500"}
    hint:
      en: A share of a few requests means little. Require a minimum rate of requests with `and`.
      ru: Доля от нескольких запросов мало что значит. Потребуй минимальную частоту с помощью `and`.
    seconds: 1800
    normal: {rate: 0.05}
    event: {rate: 0.05, errors: {500: 0.8}}
