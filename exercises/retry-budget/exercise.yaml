order: 2
title: {en: Retry budget, ru: Бюджет повторов}
entry_point: RetryBudget
parameters: {ratio: 0.2, reserve: 2, window_seconds: 60}
task:
  en: |
    Three retries are cheap while failures are rare, and quadruple the load during an outage.
    Write a budget that limits retries to a share of the calls.

    1. The shop calls `record_call()` once for each first attempt, and `try_acquire_retry()` before
       each retry.
    2. Only the calls and the granted retries of the last `window_seconds` count. The window slides:
       each one expires `window_seconds` after it happened.
    3. Grant a retry if, and only if, retries + 1 <= reserve + ratio * calls.
    4. A granted retry is counted. A denied one is not.
  ru: |
    Три повтора дёшевы, пока ошибки редки, а во время сбоя увеличивают нагрузку вчетверо.
    Напиши бюджет, который ограничивает повторы долей от числа вызовов.

    1. Магазин вызывает `record_call()` один раз на каждую первую попытку и `try_acquire_retry()`
       перед каждым повтором.
    2. Учитываются только вызовы и разрешённые повторы за последние `window_seconds`. Окно скользит:
       каждый из них устаревает через `window_seconds` после того, как произошёл.
    3. Разрешай повтор тогда и только тогда, когда повторы + 1 <= reserve + ratio * вызовы.
    4. Разрешённый повтор учитывается, запрещённый не учитывается.
comments:
  record_call: {en: Count one first attempt., ru: Учти одну первую попытку.}
  try_acquire_retry:
    en: Count one retry and return True, or return False if the budget is exhausted.
    ru: Учти один повтор и верни True или верни False, если бюджет исчерпан.
