title:
  en: The worker stayed stopped after maintenance
  ru: После обслуживания воркер остался остановленным
level: 1
pager:
  en: Orders are accepted and stay pending. There are no errors, and every health check passes.
  ru: Заказы принимаются и остаются в ожидании. Ошибок нет, все проверки здоровья проходят.
setup: {checkout_mode: queue, mail_mode: queue}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 4}
inject:
  - fault: stopped-worker
  - {at: 3, wait: 1}  # the page comes when a backlog has formed
causes: [worker-stopped]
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
  - en: The shop only accepts an order. Find out who pays for it, and look at the queue.
    ru: Магазин только принимает заказ. Выясни, кто его оплачивает, и посмотри на очередь.
  - en: The queue grows, and no job is even attempted. Read the end of `stand logs worker`.
    ru: Очередь растёт, а попыток выполнить задачи нет вовсе. Прочитай конец `stand logs worker`.
  - en: The process is up, but it takes no jobs. Run `stand start worker`.
    ru: Процесс жив, но задач не берёт. Выполни `stand start worker`.
explanation:
  en: >
    The worker was told to stop taking jobs before maintenance, and nobody started it again. Its
    health check and the shop's 202 responses stayed green; only the age of the oldest job showed
    the outage. Nothing was lost: the jobs waited in PostgreSQL. Alert on the work that is done, not
    on the process.
  ru: >
    Перед обслуживанием воркеру велели не брать задачи, а запустить его снова забыли. Проверка
    здоровья и ответы 202 оставались зелёными; аварию показывал только возраст самой старой задачи.
    Ничего не потеряно: задачи ждали в PostgreSQL. Алерт нужен на сделанную работу, а не на процесс.
cures:
  right:
    - start: worker
  wrong: {queue_workers: 16}
  also: [restart, bounce]
