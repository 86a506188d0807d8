title:
  en: Lowering a breaker's threshold
  ru: Снижаем порог выключателя
story:
  en: >
    A tenth of payment attempts fail, and the shop retries them. Then the breaker's threshold is
    lowered from 50 % to 2 %, so that it reacts sooner. What happens to the orders?
  ru: >
    Десятая часть попыток оплаты падает, и магазин их повторяет. Затем порог выключателя снижают с
    50 % до 2 %, чтобы он срабатывал раньше. Что будет с заказами?
debrief:
  en: >
    One payment in ten fails, and retries hide it. Then the breaker's threshold is lowered so that
    it reacts sooner. The next random error opens it, and a provider that is 90 % healthy gets no
    orders at all.
  ru: >
    Падает один платёж из десяти, повторы это скрывают, и никто ничего не замечает. Потом кто-то
    настраивает выключатель, чтобы тот срабатывал пораньше. Первая же случайная ошибка размыкает
    его, и провайдер, исправный на 90 %, не получает ни одного заказа.
proves: [breaker_failure_rate]
setup: {fail_rate: 0.1, breaker_enabled: 1, breaker_min_calls: 20}
load: {scenario: checkout, rate: 8}
plot:
  paid per second: goodput("order")
  rejected per second: rate("order", detail="circuit open")
phases:
  - name: threshold 50 %
    seconds: 5
    ask: [share of orders paid]
    expect:
      share of orders paid: share("order", status=201) > 0.9
  - name: threshold 2 %
    seconds: 15
    set: {breaker_failure_rate: 0.02}
    until: gauge("shop_breaker_state") == 1
  - name: after the change
    seconds: 3
    ask: [share of orders rejected]
    expect:
      share of orders rejected: share("order", detail="circuit open") == 1
