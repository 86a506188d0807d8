title:
  en: A deploy in the middle of an order
  ru: Деплой посреди заказа
story:
  en: >
    The shop is restarted three times while buyers are paying: with no grace period, with a long
    one, and with half a second for a payment of four. Then reconciliation runs. What happens to the
    orders in flight?
  ru: >
    Магазин трижды перезапускают, пока покупатели платят: без отсрочки, с долгой отсрочкой и с
    отсрочкой в полсекунды при оплате в четыре. Затем запускается сверка. Что станет с начатыми
    заказами?
debrief:
  en: >
    The shop is restarted while buyers are paying. With no grace period their orders are interrupted:
    they get no response and stay pending. With one, the shop rejects new orders and finishes those in
    flight. If payment is slower than the grace period, orders are still interrupted. Reconciliation
    settles them.
  ru: >
    Магазин перезапускают, пока покупатели платят. Без отсрочки их заказы обрываются: ответа нет, заказ
    висит в ожидании. С отсрочкой магазин перестаёт брать новые заказы и доводит начатые. Но отсрочка не
    бесконечна, и если оплата медленнее, SIGKILL всё равно успевает первым. Остальное чинит сверка.
proves: [shutdown_grace]
setup: {checkout_mode: two_phase, delay_ms: 2000, reconcile_after: 1}
load: {scenario: checkout, rate: 3}
plot:
  paid per second: rate("order", status=201)
  rejected while draining, per second: rate("order", status=503)
  pending orders: gauge("shop_orders_unsettled")
phases:
  - name: no grace
    seconds: 4
    do:
      - {at: 1.5, bounce: shop}
    expect:
      interrupted orders: audit("pending_orders") > 0
  - name: grace
    seconds: 4
    set: {shutdown_grace: 15}
    do:
      - {at: 1.5, bounce: shop}
    ask: [interrupted orders]
    expect:
      interrupted orders: audit("pending_orders") - phase("no grace", audit("pending_orders")) == 0
      orders that were paid: count("order", status=201) > 0
      orders rejected while draining: count("order", status=503, detail="shutting down") > 0
  - name: grace too short
    seconds: 3
    set: {shutdown_grace: 0.5, delay_ms: 4000}
    do:
      - {at: 1.5, bounce: shop}
    expect:
      interrupted orders: audit("pending_orders") - phase("grace", audit("pending_orders")) > 0
  - name: reconciliation
    seconds: 20
    set: {reconcile_seconds: 1}
    load: none
    until: audit("pending_orders") == 0
    ask: [charges without an order]
    expect:
      charges without an order: audit("money_without_order") == 0
      paid orders without a charge: audit("orders_without_money") == 0
