title:
  en: The provider rotated the API key
  ru: Провайдер сменил API-ключ
level: 1
pager:
  en: Every order fails at once. The team says that it did not touch the shop.
  ru: Каждый заказ сразу падает. Команда говорит, что магазин не трогала.
setup: {checkout_mode: two_phase, payment_timeout: 2}
load:
  buyers: {scenario: checkout, rate: 3}
  readers: {scenario: product, rate: 4}
inject:
  - fault: rotated-key
causes: [credential-rejected]
objective:
  max_changes: 4
  serve:
    buyers: {share: 0.8, within: 2}
  confirmed: 0.8
  expect:
    - en: failed payment attempts
      ru: неудачные попытки оплаты
      check: metric("shop_payment_requests_total", result="error") == 0
hints:
  - en: The shop responds 502. Find out what payment responds to the shop.
    ru: Магазин отвечает 502. Выясни, что отвечает магазину оплата.
  - en: >
      Payment responds 401 to each attempt. Compare `stand provider status` with
      `stand provider keys`.
    ru: >
      На каждую попытку оплата отвечает 401. Сравни `stand provider status` и `stand provider keys`.
  - en: Install the active key with `stand provider set --api-key KEY`.
    ru: Установи действующий ключ командой `stand provider set --api-key KEY`.
explanation:
  en: >
    The provider revoked the shop's key and issued a new one. It responded 401 to each payment, and
    the shop reported that as a plain 502. No retry or restart changes a rejected credential. A safe
    rotation keeps both keys valid until the new one is installed.
  ru: >
    Провайдер отозвал ключ магазина и выпустил новый. На каждый платёж он отвечал 401, а магазин
    показывал это как обычную ошибку 502. Отвергнутому ключу не помогут ни повторы, ни перезапуск.
    При безопасной ротации оба ключа действуют, пока не установлен новый.
cures:
  right:
    - provider: {api_key: newest}
  wrong:
    - provider: {endpoint: other}
