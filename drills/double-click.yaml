title:
  en: The double click
  ru: Двойной клик
story:
  en: >
    Each buyer presses "Order" twice. At first the shop ignores the Idempotency-Key, and then it
    honours it. Finally the second click comes after the first has finished. What does the second
    click get, and how often is the buyer charged?
  ru: >
    Каждый покупатель нажимает «Заказать» дважды. Сначала магазин не учитывает Idempotency-Key,
    затем начинает учитывать. Наконец, второй клик приходит, когда первый уже завершился. Что
    получит второй клик и сколько раз спишут деньги?
debrief:
  en: >
    Every buyer presses "Order" twice. One request takes the cart, and the other gets "cart is
    empty". The buyer sees an error for an order that was paid, and may buy everything again. When
    the shop honours the Idempotency-Key, the second request gets "in progress" or, if it comes
    later, the response to the first.
  ru: >
    Каждый покупатель нажимает «Заказать» дважды. Один клик забирает корзину, а второй получает
    «корзина пуста»: заказ оплачен, на экране ошибка, и человек готов купить всё заново. Когда магазин
    учитывает Idempotency-Key, второй клик слышит «заказ уже оформляется», а если пришёл позже,
    получает ответ первого.
proves: [idempotency_enabled]
setup: {delay_ms: 1000}
load: {scenario: double_click, rate: 3, visits: 5}
plot:
  '"cart is empty" per second': rate("order", status=400)
  '"in progress" per second': rate("order", status=409)
  replayed per second: rate("order", has="header.idempotent-replayed")
phases:
  - name: no key
    seconds: 2
    ask: ['share of clicks that got "cart is empty"']
    expect:
      share of clicks that got "cart is empty": share("order", detail="cart is empty") == 0.5
  - name: with a key
    seconds: 2
    set: {idempotency_enabled: true}
    expect:
      clicks that got "cart is empty": count("order", status=400) == 0
      clicks that got "in progress": count("order", status=409) > 0
      orders for each buyer: metric("shop_orders_created_total") / count("add") == 1
  - name: a late click
    seconds: 2
    set: {delay_ms: 0}
    load: {scenario: double_click, rate: 3, visits: 5, click_gap: 2}
    ask: [charges for each buyer in the whole drill]
    expect:
      responses that are replays: count("order", status=201, has="header.idempotent-replayed") > 0
      orders for each buyer: distinct("body.id", "order", status=201) / count("add") == 1
      charges for each buyer in the whole drill: audit("net_charges") / overall(count("add")) == 1
