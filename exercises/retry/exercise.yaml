order: 1
title: {en: Retry with backoff and jitter, ru: Повторы с растущей паузой и джиттером}
entry_point: call_with_retries
parameters: {max_retries: 3, base_seconds: 0.5, max_seconds: 1.5}
task:
  en: |
    The payment provider sometimes fails. Write the function that retries a call to it.

    1. Await `attempt()` immediately. If it succeeds, return its result.
    2. If it raises an error for which `is_transient(error)` is false, raise that error
       immediately. A declined card is declined again.
    3. After a transient error, wait and retry, up to `max_retries` times after the first attempt.
       If the last attempt fails too, raise its error immediately.
    4. Before retry n, counted from 0, the limit of the delay is
       min(max_seconds, base_seconds * 2**n). Wait for a random time: uniformly from 0 to the limit
       (full jitter), or from half of the limit to the limit (equal jitter).
    5. If the caller is cancelled, let asyncio.CancelledError propagate, and make no more attempts.
  ru: |
    Провайдер оплаты иногда отказывает. Напиши функцию, которая повторяет вызов.

    1. Сразу выполни `await attempt()`. При успехе верни результат.
    2. Если возникла ошибка, для которой `is_transient(error)` ложно, сразу выбрось её.
       Отклонённую карту отклонят снова.
    3. После временной ошибки подожди и повтори, до `max_retries` раз сверх первой попытки.
       Если не удалась и последняя попытка, сразу выбрось её ошибку.
    4. Перед повтором n, считая с 0, предел паузы равен min(max_seconds, base_seconds * 2**n).
       Жди случайное время: равномерно от 0 до предела (полный джиттер) или от половины предела
       до предела (равный джиттер).
    5. Если вызывающего отменили, пропусти asyncio.CancelledError наружу и больше не повторяй.
comments:
  call_with_retries:
    en: Return the result of the first successful attempt, or raise the last error.
    ru: Верни результат первой успешной попытки или выбрось последнюю ошибку.
