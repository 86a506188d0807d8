title:
  en: Buyers waited for their confirmation mail
  ru: Покупатели ждали отправки письма
level: 1
pager:
  en: Checkout takes seconds, and buyers are leaving.
  ru: Оформление заказа занимает секунды, покупатели уходят.
draw: {delay: 2000 to 2500}
setup: {payment_timeout: 3, payment_retries: 1, mail_mode: inline}
load:
  buyers: {scenario: checkout, rate: 5}
  readers: {scenario: product, rate: 3}
fault: {mail_delay_ms: $delay}
causes: [mail-slow]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.85, within: 1.5}
  paid: 0.8
  confirmed: 0.8
  max_changes: 4
  expect:
    - en: duplicate charges
      ru: повторные списания
      check: ledger("duplicate_charges") == 0
    - en: confirmations sent
      ru: отправленные подтверждения
      check: metric("shop_mail_total", result="sent") >= 1
hints:
  - en: >
      Find where a slow order spends its time. Compare the latency of orders with that of payment.
    ru: >
      Найди, на что уходит время медленного заказа. Сравни задержку заказов и задержку оплаты.
  - en: Payment is quick and the pool is free. The time goes after the order is paid.
    ru: Оплата быстрая, пул свободен. Время уходит уже после оплаты заказа.
  - en: Nobody needs to wait for the confirmation. Set mail_mode to queue.
    ru: Ждать письма незачем. Поставь mail_mode в queue.
explanation:
  en: >
    The mail provider took about $delay ms, and the shop sent the confirmation before it answered.
    Orders were slow while payment was quick and the pool was free. A side effect that the buyer
    does not need at once belongs in a queue.
  ru: >
    Почтовый сервис отвечал около $delay мс, а магазин отправлял письмо до ответа покупателю. Заказы
    тормозили при быстрой оплате и свободном пуле. Побочному действию, которое не нужно покупателю
    сразу, место в очереди.
cures:
  right: {mail_mode: queue}
  wrong: {payment_timeout: 0.5}
