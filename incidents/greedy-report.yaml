title:
  en: A report job took every connection
  ru: Задание отчётов заняло все соединения
level: 2
pager:
  en: >
    Whenever several buyers arrive together, some get an error at once. Nothing is slow, and the
    traffic is ordinary.
  ru: >
    Когда несколько покупателей приходят одновременно, часть сразу получает ошибку. Ничего не
    тормозит, трафик обычный.
draw: {readers: 3 to 5}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: $readers}
  bursts: {scenario: history, herd: 8, every: 2}
inject:
  - fault: connection-hog
causes: [connections-taken]
objective:
  seconds: 6
  serve:
    buyers: {share: 0.7, within: 2}
    readers: {share: 0.7, within: 2}
  confirmed: 0.7
  max_changes: 4
  expect:
    - en: requests that fail
      ru: запросы, завершившиеся ошибкой
      check: count(status=503) == 0
    - en: share of the database's capacity in use
      ru: занятая доля ёмкости базы
      check: peak("shop_postgres_connections") / gauge("shop_postgres_max_connections") <= 0.5
hints:
  - en: The pool is below its maximum, and yet it does not grow. Read storage_error in the logs.
    ru: Пул меньше своего максимума, но не растёт. Прочитай storage_error в логах.
  - en: >
      Who has the connections? See the PostgreSQL dashboard, or group pg_stat_activity by usename in
      `stand psql`.
    ru: >
      У кого соединения? Посмотри дашборд PostgreSQL или сгруппируй pg_stat_activity по usename в
      `stand psql`.
  - en: >
      The job reconnects. Run ALTER ROLE ... CONNECTION LIMIT 10 first, and then terminate its
      sessions.
    ru: >
      Задание подключается заново. Сначала выполни ALTER ROLE ... CONNECTION LIMIT 10, затем
      заверши его сеансы.
explanation:
  en: >
    A report job opened a connection for each report and closed none, until it reached
    max_connections. The shop's open connections kept working, so it failed only when its pool had
    to grow. Terminated sessions were back in seconds. A limit on the role bounds the damage of such
    a leak, and a smaller pool only hides it.
  ru: >
    Задание отчётов открывало соединение на каждый отчёт и ни одного не закрывало, пока не упёрлось в
    max_connections. Открытые соединения магазина работали, поэтому он падал, только когда пулу нужно
    было вырасти. Завершённые сеансы возвращались за секунды. Лимит на роль ограничивает ущерб от
    такой утечки, а пул поменьше лишь прячет её.
cures:
  right:
    - sql: ALTER ROLE reporting CONNECTION LIMIT 10
    - sql: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reporting'
  wrong:
    - sql: SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reporting'
  also: [db_pool_max]
