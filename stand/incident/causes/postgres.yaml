lock-queue:
  en: A schema change waits for a lock and blocks a table
  ru: Изменение схемы ждёт блокировку и держит всю таблицу
index-dropped:
  en: A query has lost its index
  ru: Запрос остался без индекса
vacuum-blocked:
  en: An old transaction keeps VACUUM from removing dead rows
  ru: Старая транзакция не даёт VACUUM убрать мёртвые строки
job-deadlocks:
  en: Another job deadlocks with the shop's transactions
  ru: Чужое задание попадает во взаимоблокировки с транзакциями магазина
connections-taken:
  en: Another application has taken the database's connections
  ru: Другое приложение заняло соединения базы
sequence-at-maximum:
  en: A sequence has run out of ids
  ru: В последовательности закончились номера
database-read-only:
  en: The database is read-only
  ru: База работает только на чтение
