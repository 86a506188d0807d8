title:
  en: A timeout and the tail latency
  ru: Таймаут и хвост задержек
story:
  en: >
    Most payments take 50 ms, and the slow ones take two seconds. Then the timeout is lowered to a
    second, twenty times the usual latency. What share of orders fails, and are those buyers
    charged?
  ru: >
    Большинство платежей проходит за 50 мс, а медленные идут две секунды. Затем таймаут снижают до
    секунды, что в двадцать раз больше обычной задержки. Какая доля заказов получит ошибку и спишут
    ли у этих покупателей деньги?
debrief:
  en: >
    Most payments take 50 ms, so a timeout of one second looks long enough. But three in ten take
    two seconds, and until now they succeeded. The short timeout turns each of them into an error,
    and the buyer is still charged.
  ru: >
    Большинство платежей проходит за 50 мс, и секунда кажется щедрым запасом. Но три из десяти идут
    две секунды, и до сих пор они завершались успешно. Жёсткий таймаут превращает каждый такой
    платёж в ошибку, а деньги всё равно списываются.
proves: [payment_timeout, slow_rate]
setup: {slow_rate: 0.3, slow_ms: 2000, payment_retries: 0, db_pool_max: 15}
load: {scenario: checkout, rate: 8}
plot:
  paid per second: goodput("order")
  timed out per second: rate("order", status=504)
phases:
  - name: above the tail
    seconds: 4
    expect:
      share of orders paid: share("order", status=201) == 1
  - name: below the tail
    seconds: 7
    set: {payment_timeout: 1}
    ask: [share of orders that time out]
    expect:
      share of orders that time out: slow_rate / 6 < share("order", status=504) < 2 * slow_rate
  - name: late charges arrive
    seconds: 10
    load: none
    until: audit("money_without_order") >= 0.9 * phase("below the tail", count("order", status=504))
