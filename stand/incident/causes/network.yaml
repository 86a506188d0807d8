credential-rejected:
  en: Payment rejects the shop's API key
  ru: Оплата отвергает API-ключ магазина
connections-reset:
  en: Connections to payment are reset
  ru: Соединения с оплатой сбрасываются
requests-black-holed:
  en: Requests to payment are lost before they reach it
  ru: Запросы к оплате пропадают, не дойдя до неё
worker-stopped:
  en: The worker does not take jobs
  ru: Воркер не берёт задачи
poison-job:
  en: A job that cannot be processed blocks the queue
  ru: Задача, которую невозможно обработать, блокирует очередь
metastable-overload:
  en: Retries sustain an overload whose trigger has ended
  ru: Повторы поддерживают перегрузку, хотя её повод давно прошёл
