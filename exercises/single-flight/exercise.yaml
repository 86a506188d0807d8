order: 7
title: {en: Single flight, ru: Одна загрузка на всех (single flight)}
entry_point: SingleFlight
task:
  en: |
    When a popular card expires from the cache, all its readers query the database at once. Write
    the class that lets them share one query.

    1. If no load of `key` is in progress, `load_once` starts `load()` immediately. Otherwise it
       waits for the load that is in progress. Loads of different keys are independent.
    2. When a load ends, every reader that waits for it gets its result, or its exception.
    3. It is not a cache: the next reader after that starts a new load, also after a failure.
    4. A cancelled reader gets asyncio.CancelledError immediately. The load continues for the other
       readers, even if the cancelled reader started it. If no reader is left, the load may
       continue or be cancelled.
  ru: |
    Когда популярная карточка истекает в кэше, все её читатели разом идут в базу. Напиши класс,
    который позволяет им разделить один запрос.

    1. Если загрузка `key` не идёт, `load_once` сразу запускает `load()`. Иначе ждёт загрузку,
       которая уже идёт. Загрузки разных ключей независимы.
    2. Когда загрузка завершается, каждый ждущий её читатель получает её результат или исключение.
    3. Это не кэш: следующий читатель запускает новую загрузку, в том числе после ошибки.
    4. Отменённый читатель сразу получает asyncio.CancelledError. Для остальных загрузка
       продолжается, даже если её запустил отменённый читатель. Если читателей не осталось,
       загрузку можно продолжить или отменить.
comments:
  load_once:
    en: Return the result of `load()`, shared with the concurrent readers of `key`.
    ru: Верни результат `load()`, общий для одновременных читателей `key`.
