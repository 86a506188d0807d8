title:
  en: An export filled Redis
  ru: Выгрузка заполнила Redis
level: 1
pager:
  en: Nobody can add to a cart or log in. The catalogue opens as usual.
  ru: Никто не может положить товар в корзину или войти. Каталог открывается как обычно.
draw: {size: 24 to 40}
setup: {cache_enabled: on}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 4}
inject:
  - fault: {name: maxmemory, megabytes: $size}
causes: [redis-full]
objective:
  max_changes: 4
  serve:
    buyers: {share: 0.8, within: 2}
  confirmed: 0.8
hints:
  - en: Open the log record of a failed request, and read all its fields.
    ru: Открой запись лога об упавшем запросе и прочитай все её поля.
  - en: >
      Redis serves reads and rejects writes. Look at the Redis dashboard, or run
      `stand redis-cli INFO memory`.
    ru: >
      Redis отвечает на чтение и отвергает запись. Посмотри дашборд Redis или выполни
      `stand redis-cli INFO memory`.
  - en: >
      `stand redis-cli --bigkeys` shows what takes the memory. Delete those keys, or raise the limit
      with `stand redis-cli CONFIG SET maxmemory 128mb`. Eviction and FLUSHALL would delete carts.
    ru: >
      `stand redis-cli --bigkeys` покажет, что заняло память. Удали эти ключи или подними лимит:
      `stand redis-cli CONFIG SET maxmemory 128mb`. Вытеснение и FLUSHALL удалят корзины.
explanation:
  en: >
    An export left $size MB of `export:*` keys with no TTL, and Redis reached maxmemory. With the
    policy noeviction it rejected every write with OOM, and still served reads. Deleting the export
    or raising the limit loses nothing. An eviction policy or a restart also ends the errors, but
    buyers lose their sessions and carts.
  ru: >
    Выгрузка оставила $size МБ ключей `export:*` без TTL, и Redis упёрся в maxmemory. С политикой
    noeviction он отвергал любую запись с ошибкой OOM, а чтение обслуживал. Удалить выгрузку или
    поднять лимит можно без потерь. Вытеснение или перезапуск тоже уберут ошибки, но покупатели
    потеряют сессии и корзины.
cures:
  right:
    - redis: CONFIG SET maxmemory 128mb
  wrong:
    - drop_cards
    - redis: MEMORY PURGE
