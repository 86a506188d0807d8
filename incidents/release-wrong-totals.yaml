title:
  en: Rounding to two digits
  ru: Округление до двух цифр
level: 3
pager:
  en: >
    Orders succeed, but support has complaints about receipts. Some buyers say that they paid
    too much.
  ru: >
    Заказы проходят, но в поддержку жалуются на чеки. Часть покупателей говорит, что заплатила лишнее.
load:
  buyers: {scenario: checkout, rate: 4}
  readers: {scenario: product, rate: 5}
inject:
  - deploy: 1.8.0
  - deploy: 1.8.1
  - deploy: 1.8.2
causes: [release-wrong-totals]
objective:
  serve:
    buyers: {share: 0.8, within: 2}
  confirmed: 0.7
  max_changes: 4
  correct_totals: true
  expect:
    - en: share of orders with the field number, which support needs
      ru: доля заказов с полем number, которое нужно поддержке
      check: share("order", has="body.number") >= 0.5
hints:
  - en: >
      Errors and latency will not show this. In `stand psql`, compare the latest orders with their
      order_items.
    ru: >
      Ошибки и задержки этого не покажут. Сравни в `stand psql` последние заказы с их строками в
      order_items.
  - en: >
      Each total has only two significant digits. Find the release that changed how a total is
      calculated.
    ru: В каждой сумме лишь две значащие цифры. Найди релиз, который изменил расчёт суммы.
  - en: Read `stand release diff 1.8.1`, then return to 1.8.0 with `stand release deploy 1.8.0`.
    ru: >
      Прочитай `stand release diff 1.8.1` и вернись на 1.8.0 командой `stand release deploy 1.8.0`.
explanation:
  en: >
    Release 1.8.1 meant to round to two decimal places, but `prec` counts significant digits, so 137
    became 140. Every request succeeded and each charge matched its order, so neither an SLO nor a
    canary gate could notice. Only a check of the data does. 1.8.2 has the same rounding, and 1.0.0
    lacks the order number. A rollback stops the damage, but the wrong orders remain.
  ru: >
    Релиз 1.8.1 должен был округлять до двух знаков после запятой, но `prec` считает значащие цифры,
    и 137 стало 140. Все запросы успешны, каждое списание равно заказу, поэтому ни SLO, ни проверка
    канарейки этого не заметят. Заметит только сверка данных. В 1.8.2 то же округление, а в 1.0.0
    нет номера заказа. Откат останавливает ущерб, но неверные заказы остаются.
cures:
  right: [{deploy: 1.8.0}]
  wrong: [rollback]
  also: [rollback]
