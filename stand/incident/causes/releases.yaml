release-blocking-call:
  en: A release makes a blocking call on the event loop
  ru: Релиз делает блокирующий вызов в цикле событий
release-category-errors:
  en: A release fails for one category of products
  ru: Релиз даёт ошибки на одной категории товаров
release-connection-leak:
  en: A release leaks database connections
  ru: В релизе утекают соединения с базой
release-memory-leak:
  en: A release leaks memory
  ru: В релизе утекает память
release-n-plus-one:
  en: A release runs one query for each row (N+1)
  ru: Релиз делает по запросу на каждую строку (N+1)
release-regex:
  en: A release has a regular expression that backtracks
  ru: В релизе регулярное выражение уходит в перебор
release-wrong-totals:
  en: A release calculates totals wrongly
  ru: Релиз неверно считает суммы
