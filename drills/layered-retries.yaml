title:
  en: Retries in several layers
  ru: Повторы на нескольких слоях
story:
  en: >
    Payment is down, and the shop retries. Then the platform team gives retries to the sidecar, and
    then to the gateway. Finally only the sidecar keeps them. The shop's default is
    payment_retries=3. How many calls does an order cause at payment?
  ru: >
    Оплата лежит, и магазин повторяет запросы. Затем команда платформы включает повторы в сайдкаре,
    а потом и на шлюзе. В конце их оставляют только сайдкару. По умолчанию у магазина
    payment_retries=3. Сколько вызовов оплаты приходится на заказ?
debrief:
  en: >
    Payment is down. The shop retries three times. Then the platform team gives the sidecar two
    retries, and the gateway one. Each setting looks small, but no layer knows about the others, so
    they multiply. The shop's own metric still shows four attempts. The fix is to retry in one layer
    only.
  ru: >
    Оплата лежит. Магазин повторяет запрос трижды; затем команда платформы даёт два повтора
    сайдкару и один шлюзу. Каждая настройка выглядит скромно и ничего не знает об остальных, поэтому
    они перемножаются. А метрика магазина по-прежнему показывает четыре. Лечение: повторять только
    на одном слое.
proves: [sidecar_retries, sidecar_enabled, gateway_retries, fail_rate]
setup: {fail_rate: 1, delay_ms: 10, sidecar_enabled: on}
load: {scenario: checkout, rate: 2, gateway: true}
plot:
  orders per second: rate("order")
  attempts per second in the shop's metric: metric_rate("shop_payment_requests_total")
  calls per second at payment: metric_rate("payment_requests_total")
phases:
  - name: shop
    seconds: 2
    expect:
      calls at payment for one order: metric("payment_requests_total") / count("order") ~ 1 + payment_retries
  - name: and sidecar
    seconds: 3
    set: {sidecar_retries: 2}
    expect:
      calls at payment for one order: metric("payment_requests_total") / count("order") ~ (1 + payment_retries) * (1 + sidecar_retries)
      attempts per order in the shop's metric: metric("shop_payment_requests_total") / count("order") ~ 1 + payment_retries
  - name: and gateway
    seconds: 3
    set: {gateway_retries: 1}
    expect:
      calls at payment for one order: >
        metric("payment_requests_total") / count("order")
        ~ (1 + gateway_retries) * (1 + payment_retries) * (1 + sidecar_retries)
  - name: one layer
    seconds: 2
    set: {gateway_retries: 0, payment_retries: 0}
    expect:
      calls at payment for one order: metric("payment_requests_total") / count("order") ~ 1 + sidecar_retries
