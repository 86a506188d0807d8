order: 4
title: {en: Circuit breaker, ru: Выключатель (circuit breaker)}
entry_point: CircuitBreaker
parameters: {window_size: 4, failure_rate: 0.5, open_seconds: 3}
task:
  en: |
    Each call to a provider that is down costs time, and keeps it from recovering. Write a circuit
    breaker. The shop calls `try_acquire_permission()` before each call. If that returns True, it
    later calls `record_success()` or `record_failure()`. Calls can overlap.

    1. Closed, the initial state: permit every call, and keep the last `window_size` results.
    2. After any result, open if there are `window_size` results and the share of failures among
       them is at least `failure_rate`.
    3. Open: reject every call for `open_seconds`. Ignore the results of calls that began earlier.
       Neither they nor the rejections extend that time.
    4. Half open, after that time: permit exactly one call, the probe. Reject the others until its
       result is recorded.
    5. If the probe succeeds, close with no results kept. If it fails, open for `open_seconds`
       from that moment.
  ru: |
    Каждый вызов недоступного провайдера отнимает время и мешает ему восстановиться. Напиши
    выключатель. Перед каждым вызовом магазин вызывает `try_acquire_permission()`. Если получено
    True, позже он вызывает `record_success()` или `record_failure()`. Вызовы могут идти
    одновременно.

    1. Замкнут, начальное состояние: разрешай все вызовы, храни последние `window_size` результатов.
    2. После любого результата размыкайся, если результатов набралось `window_size`, а доля ошибок
       среди них не меньше `failure_rate`.
    3. Разомкнут: отклоняй все вызовы в течение `open_seconds`. Результаты вызовов, начатых раньше,
       игнорируй. Ни они, ни отказы не продлевают это время.
    4. Полуоткрыт, когда это время прошло: разреши ровно один вызов, пробный. Остальные отклоняй,
       пока не записан его результат.
    5. Если пробный вызов успешен, замыкайся с пустым списком результатов. Если нет, размыкайся
       на `open_seconds` с этого момента.
comments:
  try_acquire_permission:
    en: Return True if the call may be sent.
    ru: Верни True, если вызов можно отправить.
  record_success: {en: A permitted call has succeeded., ru: Разрешённый вызов завершился успешно.}
  record_failure: {en: A permitted call has failed., ru: Разрешённый вызов завершился ошибкой.}
