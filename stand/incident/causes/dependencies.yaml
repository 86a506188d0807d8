payment-slow:
  en: Every payment is slow
  ru: Все платежи идут медленно
payment-tail:
  en: Some payments are slow
  ru: Часть платежей идёт медленно
payment-hangs:
  en: Some payments never respond or charge
  ru: Часть платежей зависает
replies-lost:
  en: Payment charges, but its reply is lost
  ru: Деньги списаны, ответ потерян
payment-errors:
  en: Payments fail at random
  ru: Платежи случайным образом падают
cards-declined:
  en: Many cards are declined
  ru: Банк отклоняет много карт
payment-capacity:
  en: Payment is over its capacity
  ru: Оплата упёрлась в свой предел
partition-down:
  en: A partition of payment is down
  ru: Не работает один раздел оплаты
stale-breaker:
  en: The breaker outlasts the outage
  ru: Выключатель пережил сбой
database-slow:
  en: A job keeps locking the catalogue, so its reads are slow
  ru: Фоновая задача раз за разом блокирует каталог, и он читается медленно
mail-slow:
  en: Sending mail is slow
  ru: Письма отправляются медленно
client-flood:
  en: One client floods the shop
  ru: Один клиент заваливает запросами
