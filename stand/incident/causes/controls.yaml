no-fault:
  en: "False alarm: nothing failed and nothing changed"
  ru: "Ложная тревога: ничего не падало и не менялось"
traffic-peak:
  en: More real visitors came, and the shop serves them
  ru: Пришло больше настоящих посетителей, и магазин справляется
payment-recovered:
  en: Payment failed briefly, and everything has recovered by itself
  ru: Оплата ненадолго отказала, и всё восстановилось само
