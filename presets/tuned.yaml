about:
  en: Only the lessons' advice. A timeout of 3 s and one retry.
  ru: Только советы уроков. Таймаут 3 с и один повтор.
knobs:
  payment_timeout: 3
  payment_retries: 1
