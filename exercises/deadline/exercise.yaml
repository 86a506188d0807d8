order: 3
title: {en: Deadline, ru: Дедлайн}
entry_point: Deadline
parameters: {seconds: 2}
task:
  en: |
    Timeouts add up: a wait for a connection and four attempts can take 45 s. Write a deadline,
    which gives all the steps of one order a single time limit.

    1. The deadline expires `seconds` after it is created.
    2. `get_remaining_seconds()` returns the time until then, and 0 afterwards.
    3. `run(operation)` awaits `operation()`, and returns its result or raises its error.
    4. If the deadline expires first, `run` cancels the operation and raises TimeoutError at that
       moment. Each call of `run` gets only the time that remains.
    5. If the deadline has already expired, `run` raises TimeoutError without starting the
       operation.
    6. If the caller of `run` is cancelled, the operation is cancelled too, and
       asyncio.CancelledError propagates.
  ru: |
    Таймауты складываются: ожидание соединения и четыре попытки могут занять 45 с. Напиши дедлайн,
    который даёт всем шагам одного заказа общий лимит времени.

    1. Дедлайн истекает через `seconds` после создания.
    2. `get_remaining_seconds()` возвращает время до этого момента, а после него 0.
    3. `run(operation)` выполняет `await operation()` и возвращает результат или выбрасывает ошибку
       операции.
    4. Если дедлайн истекает раньше, `run` в этот момент отменяет операцию и выбрасывает
       TimeoutError. Каждый вызов `run` получает только оставшееся время.
    5. Если дедлайн уже истёк, `run` выбрасывает TimeoutError, не запуская операцию.
    6. Если вызывающего `run` отменили, операция тоже отменяется, а asyncio.CancelledError
       выходит наружу.
comments:
  get_remaining_seconds:
    en: Return the time until the deadline, never less than 0.
    ru: Верни время до дедлайна, но не меньше 0.
  run:
    en: Return the result of `operation()`, or raise TimeoutError at the deadline.
    ru: Верни результат `operation()` или выбрось TimeoutError в момент дедлайна.
