about:
  en: The defaults. Payment inside the transaction, a 10 s timeout, and three immediate retries of any error.
  ru: По умолчанию. Оплата внутри транзакции, таймаут 10 с и три повтора любой ошибки без пауз.
knobs: {}
