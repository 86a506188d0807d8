title:
  en: Poison jobs blocked the mail queue
  ru: Ядовитые задачи заблокировали очередь писем
level: 3
pager:
  en: Buyers pay, and get no confirmation mail. There are no dead letters.
  ru: Покупатели платят, но писем с подтверждением не получают. Недоставленных задач нет.
setup: {checkout_mode: queue, mail_mode: queue}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 4}
inject:
  - fault: poison-job
causes: [poison-job]
objective:
  max_changes: 4
  serve:
    buyers: {share: 0.8, within: 2}
  paid: 0.7
  backlog: 6
  expect:
    - en: confirmations sent
      ru: отправлено подтверждений
      check: metric("shop_mail_total", result="sent") >= 1
hints:
  - en: The mail queue grows. Find out whether the worker tries to process it, in its log.
    ru: Очередь писем растёт. Выясни по логу воркера, пытается ли он её разбирать.
  - en: >
      Every few seconds the worker fails on the same field, also after a restart. Look at the
      head of the queue: `stand psql -c 'SELECT id, status, execute_after FROM pgqueuer ORDER BY id
      LIMIT 12'`.
    ru: >
      Каждые несколько секунд воркер получает ошибку на одном и том же поле, даже после
      перезапуска. Посмотри на начало очереди: `stand psql -c 'SELECT id, status, execute_after FROM
      pgqueuer ORDER BY id LIMIT 12'`.
  - en: >
      Repair those jobs, and keep the rest: `stand psql -c 'UPDATE pgqueuer SET execute_after = now()
      WHERE NOT isfinite(execute_after)'`.
    ru: >
      Исправь эти задачи, не трогая остальные: `stand psql -c 'UPDATE pgqueuer SET execute_after =
      now() WHERE NOT isfinite(execute_after)'`.
explanation:
  en: >
    A support script queued eight mails with execute_after = '-infinity', so that they would run
    first. The worker could not decode them, and failed before any handler ran. That is not
    counted as an attempt, so they never became dead letters: they were delivered again and again,
    and held all eight mail slots. A restart cannot help when the cause is in the data.
  ru: >
    Скрипт поддержки поставил в очередь восемь писем с execute_after = '-infinity', чтобы они ушли
    первыми. Воркер не мог их разобрать и получал ошибку ещё до обработки. Это не считается
    попыткой, поэтому в недоставленные они не попадали: их выдавали снова и снова, и они занимали все
    восемь слотов для писем. Когда причина в данных, перезапуск не помогает.
cures:
  right:
    - sql: UPDATE pgqueuer SET execute_after = now() WHERE NOT isfinite(execute_after)
  wrong:
    - restart: worker
