order: 6
title: {en: Token bucket, ru: Ограничение частоты (token bucket)}
entry_point: TokenBucket
parameters: {rate: 2, burst: 4}
task:
  en: |
    One client that sends too many requests uses the capacity that all the others need. Write a rate
    limiter.

    1. Each client has its own bucket, which starts full, with `burst` tokens.
    2. A bucket gains `rate` tokens per second, continuously: fractions of a token count. It never
       holds more than `burst`.
    3. If the client's bucket has at least 1 token, `try_acquire` takes one and returns True.
       Otherwise it takes nothing and returns False.
    4. `get_retry_after` returns the seconds until the client's bucket has 1 token, or 0 if it has
       one now. It takes nothing.
  ru: |
    Один клиент, который шлёт слишком много запросов, забирает мощность у всех остальных. Напиши
    ограничитель частоты.

    1. У каждого клиента своё ведро. Вначале оно полное, в нём `burst` токенов.
    2. Ведро непрерывно пополняется на `rate` токенов в секунду: доли токена учитываются. В нём
       никогда не бывает больше `burst`.
    3. Если в ведре клиента есть хотя бы 1 токен, `try_acquire` забирает один и возвращает True.
       Иначе ничего не забирает и возвращает False.
    4. `get_retry_after` возвращает число секунд до появления 1 токена в ведре клиента или 0, если
       токен уже есть. Этот метод ничего не забирает.
comments:
  try_acquire:
    en: Take one token and return True, or return False if the client has none.
    ru: Забери один токен и верни True или верни False, если у клиента его нет.
  get_retry_after:
    en: Return the seconds until the client has a token, for the Retry-After header.
    ru: Верни число секунд до появления токена у клиента, для заголовка Retry-After.
