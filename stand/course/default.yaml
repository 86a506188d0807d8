# The order of the course. To change it, save a copy as course.yaml beside .env; see docs/course.md.
# Students read a lesson before its quizzes, so it states no outcome. They see no incident's name,
# and most incidents come after the module of their cause, so that its title is not a hint.
title: {en: Why systems fall over, ru: Почему падают системы}
modules:
  - name: first-steps
    title: {en: The normal state, ru: Как выглядит норма}
    lesson:
      en: >
        A buyer's order goes through the shop, its connection pool and the payment provider. Learn
        the normal rate, latency and error ratio, and how a load test measures them.
      ru: >
        Заказ покупателя проходит через магазин, его пул соединений и провайдера оплаты. Узнай,
        каковы в норме частота, задержка и доля ошибок и как их измеряет нагрузочный тест.
    reading: [docs/console.md, docs/load.md]
    drills: [baseline, coordinated-omission]

  - name: timeouts
    title: {en: Slow dependencies and timeouts, ru: Медленные зависимости и таймауты}
    lesson:
      en: >
        A call holds resources while it waits. A timeout limits an attempt, and a deadline limits
        the whole request. Neither says what the other side did.
      ru: >
        Пока вызов ждёт, он занимает ресурсы. Таймаут ограничивает попытку, а дедлайн — весь запрос.
        Ни тот ни другой не говорит, что произошло на той стороне.
    reading: [docs/patterns/deadline.md, docs/patterns/adaptive-timeout.md]
    drills: [pool-cascade, tuned-timeout, timeout-below-tail, deadline, deadline-propagation,
      adaptive-timeout]
    exercises: [deadline]

  - name: retries
    title: {en: Retries, ru: Повторы}
    lesson:
      en: >
        A retry hides a short failure, and it is also another request. Decide which failures to
        retry, how soon, and how often in total.
      ru: >
        Повтор скрывает короткий сбой, но это ещё один запрос. Реши, какие сбои повторять, как скоро
        и сколько раз в сумме.
    reading: [docs/patterns/transient-retries.md, docs/patterns/backoff.md,
      docs/patterns/retry-budget.md]
    drills: [retry-storm, more-retries, transient-retries, backoff, jitter, retry-after,
      retry-budget]
    exercises: [retry, retry-budget]
    incidents: [flaky-payment, slow-payment]

  - name: isolation
    title: {en: Circuit breakers and bulkheads, ru: Выключатели и переборки}
    lesson:
      en: >
        A circuit breaker stops calls to a failing dependency. A bulkhead and a shard limit how much
        of the system a failure can reach. Each of them can also cause an outage. The published
        lesson on patterns in monitoring starts with `stand lessons prepare patterns`.
      ru: >
        Выключатель прекращает вызовы отказавшей зависимости. Переборка и шард ограничивают, какую
        часть системы затронет отказ. Каждый из них и сам может вызвать аварию. Урок «Паттерны
        надёжности и как их видно в мониторинге» начинается с `stand lessons prepare patterns`.
    reading: [docs/patterns/breaker.md, docs/patterns/bulkhead.md, docs/patterns/sharding.md]
    drills: [breaker, breaker-slow-calls, breaker-too-sensitive, breaker-error-tail, breaker-ramp,
      bulkhead, fail-fast, shard-down, hot-shard]
    exercises: [circuit-breaker, bulkhead]
    incidents: [declined-cards, hanging-payment]

  - name: money
    title: {en: Orders and money, ru: Заказы и деньги}
    lesson:
      en: >
        The shop and the provider cannot commit together, so their records can differ. Idempotency
        keys, reconciliation and refunds bring them back into agreement.
      ru: >
        У магазина и провайдера нет общей транзакции, поэтому их записи могут разойтись. Ключи
        идемпотентности, сверка и возвраты снова приводят их в соответствие.
    reading: [docs/patterns/idempotency.md, docs/patterns/two-phase.md,
      docs/patterns/reconciliation.md]
    drills: [zombie-payments, idempotency, double-click, two-phase, reconciliation, refunds]
    incidents: [stale-breaker, latency-tail]

  - name: queues
    title: {en: Queues, ru: Очереди}
    lesson:
      en: >
        A queue separates accepting work from doing it. It has its own signals, depth and age, and
        its own failures.
      ru: >
        Очередь отделяет приём работы от её выполнения. У неё свои сигналы, глубина и возраст, и
        свои отказы.
    reading: [docs/patterns/queue.md, docs/patterns/mail.md, docs/patterns/backpressure.md]
    drills: [queue, mail, backpressure, dead-letters]
    incidents: [lost-replies, partition-down]

  - name: caching
    title: {en: Caching, ru: Кэширование}
    lesson:
      en: >
        A cache takes load off the database, and the system comes to depend on it. See what happens
        when it is stale, expired or empty. The published lesson on the cache starts with
        `stand lessons prepare cache`.
      ru: >
        Кэш снимает нагрузку с базы, и система начинает от него зависеть. Посмотри, что бывает,
        когда он устарел, истёк или пуст. Урок «Кэш, внешние зависимости, таймауты и ретраи»
        начинается с `stand lessons prepare cache`.
    reading: [docs/patterns/cache.md, docs/patterns/single-flight.md, docs/patterns/warmup.md]
    drills: [cache-hit-ratio, stale-price, cold-start, cache-warmup, stampede, ttl-jitter,
      stale-on-error]
    exercises: [single-flight]
    incidents: [slow-mail, slow-database]

  - name: overload
    title: {en: Overload, ru: Перегрузка}
    lesson:
      en: >
        When demand exceeds capacity, some requests will fail. Rate limits, load shedding and a
        waiting room choose which ones.
      ru: >
        Когда спрос превышает мощность, часть запросов получит отказ. Ограничение частоты, сброс
        нагрузки и зал ожидания выбирают, какие именно.
    reading: [docs/patterns/rate-limit.md, docs/patterns/shedding.md, docs/patterns/waiting-room.md]
    drills: [rate-limit, rate-limit-algorithms, fixed-window-burst, outbound-limit, shedding,
      shedding-priority, waiting-room]
    exercises: [token-bucket]
    incidents: [errors-and-lost-replies]

  - name: infrastructure
    title: {en: Infrastructure, ru: Инфраструктура}
    lesson:
      en: >
        Processes crash and freeze, and proxies have their own timeouts, retries and limits. Learn
        how each failure looks from the shop, and write an alert on the symptom.
      ru: >
        Процессы падают и зависают, а у прокси свои таймауты, повторы и лимиты. Узнай, как каждый
        отказ выглядит из магазина, и напиши алерт на симптом.
    reading: [docs/infrastructure-faults.md, docs/patterns/gateway.md, docs/monitoring.md]
    drills: [payment-gone, redis-lost, postgres-restarted, postgres-paused, shop-killed,
      graceful-shutdown, layered-retries, outer-timeout, edge-refusal]
    exercises: [alert-rule]
    incidents: [payment-capacity]

  - name: releases
    title: {en: Releases, ru: Релизы}
    lesson:
      en: >
        Many outages start with a change. A canary gives a new release a share of the traffic, and
        a gate compares it with the stable one. See what each of them can and cannot detect.
      ru: >
        Многие аварии начинаются с изменения. Канарейка отдаёт новому релизу долю трафика, а
        автоматическая проверка сравнивает его со стабильным. Посмотри, что они замечают, а что нет.
    reading: [docs/releases.md]
    drills: [release-all-at-once, release-canary, release-gate, release-promotion, release-leak]

  - name: compound-failures
    title: {en: Compound failures, ru: Составные отказы}
    lesson:
      en: >
        Components that each work as designed can fail together. Follow a failure from one component
        to the next, and find where a pattern can stop it.
      ru: >
        Компоненты, каждый из которых работает как задумано, могут отказать вместе. Проследи, как
        отказ переходит от одного к другому, и найди, где его может остановить паттерн.
    reading: [docs/patterns/cascade.md, docs/patterns/metastable.md, docs/symptoms.md]
    drills: [cascade, cascade-cures, metastable, metastable-ways-out]
    incidents: [scraper, slow-twice]

  - name: on-call-1
    title: {en: "On call: level 1", ru: "Дежурство: уровень 1"}
    lesson:
      en: >
        The cause can now be anywhere: a release, a setting, the database, Redis or the network, or
        there may be no fault. Start from the symptom, and ask what has changed.
      ru: >
        Теперь причина может быть где угодно: в релизе, настройке, базе, Redis или сети, а сбоя
        может и не быть. Начни с симптома и выясни, что изменилось.
    reading: [docs/symptoms.md]
    incidents: [last-id, release-category-errors, release-n-plus-one, forgotten-maintenance,
      false-alarm, timeout-in-wrong-unit, redis-out-of-memory, no-writes, revoked-api-key]

  - name: on-call-2
    title: {en: "On call: level 2", ru: "Дежурство: уровень 2"}
    lesson:
      en: >
        Several causes give the same symptom. Find the signal that distinguishes them before you
        change anything.
      ru: >
        Один и тот же симптом дают разные причины. Прежде чем что-то менять, найди сигнал, который
        их различает.
    reading: [docs/runbook.md]
    incidents: [greedy-report, noisy-redis-client, stale-keep-alive, release-blocking-call,
      release-connection-leak, missing-index, quota-of-the-sandbox, cache-off-at-peak,
      innocent-deploy, release-memory-leak, silent-endpoint, misrouted-charges, nightly-batch,
      traffic-peak, blocked-migration]

  - name: on-call-3
    title: {en: "On call: level 3", ru: "Дежурство: уровень 3"}
    lesson:
      en: >
        There may be two causes, or the most visible one may be a consequence. Check the objective
        after each repair, and write the post-mortem.
      ru: >
        Причин может быть две, а самая заметная может оказаться следствием. Проверяй цель после
        каждого исправления и напиши постмортем.
    reading: [docs/incidents.md]
    incidents: [import-empties-cache, bloated-table, overload-after-burst, release-wrong-totals,
      release-regex, pool-above-server-limit, undecodable-jobs]

  - name: orchestration
    title: {en: Orchestration (Kubernetes only), ru: Оркестрация (только Kubernetes)}
    lesson:
      en: >
        An orchestrator restarts and replaces processes, and knows about them only what their probes
        tell it. This module is optional: its drills need a stand on Kubernetes.
      ru: >
        Оркестратор перезапускает и заменяет процессы, а знает о них только то, что сообщают пробы.
        Этот модуль необязательный: его упражнениям нужен стенд в Kubernetes.
    reading: [docs/kubernetes.md]
    drills: [liveness-probe, rolling-update]
