timeout-too-short:
  en: A configuration change made a timeout shorter than a normal call
  ru: Изменение конфигурации сделало таймаут короче обычного вызова
wrong-upstream:
  en: A configuration change sends calls to the wrong service
  ru: Изменение конфигурации направило вызовы не в тот сервис
cache-disabled:
  en: A configuration change turned off the cache that protected the database
  ru: Изменение конфигурации выключило кэш, который защищал базу
limit-too-low:
  en: A configuration change set a rate limit below the normal traffic
  ru: Изменение конфигурации опустило лимит частоты ниже обычного трафика
pool-too-large:
  en: A configuration change made the pool larger than the database server allows
  ru: Изменение конфигурации сделало пул больше, чем позволяет сервер базы
