redis-full:
  en: Redis has reached its memory limit
  ru: Redis упёрся в лимит памяти
redis-blocked:
  en: Slow commands of another client block Redis
  ru: Медленные команды другого клиента блокируют Redis
cache-flushed:
  en: The cache is emptied, and its readers all miss together
  ru: Кэш очищают, и читатели промахиваются все разом
