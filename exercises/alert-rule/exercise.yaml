order: 8
title: {en: An alert rule, ru: Правило алерта}
task:
  en: |
    Write the Prometheus alert that wakes the on-call engineer when the shop fails, and only then.

    The series, scraped every 15 s:
      http_requests_total{job="shop", instance, method, route, status}   a counter of responses
      up{job="shop", instance}     1 if the scrape succeeded; with 0, the counters are absent

    1. Fire within 5 minutes of the start of an outage, keep firing while it lasts, and resolve
       within 10 minutes of its end. In an outage the shop cannot be scraped, or 15 % or more of all
       responses are 5xx, at any rate from 1 request per second.
    2. Stay silent while up to 2 % of the responses are 5xx, at any rate.
    3. Stay silent on a burst of 5xx or a restart that lasts up to 45 s.
    4. Stay silent on 4xx responses: they are the clients' errors.
    5. Stay silent on an idle shop: below 0.1 requests per second, whatever their status.

    Rules are evaluated every 15 s. You may write up to 5 alerts, and any of them counts as a page.
    Recording rules are not available.
  ru: |
    Напиши алерт Prometheus, который будит дежурного, когда магазин отказывает, и только тогда.

    Ряды, собираемые каждые 15 с:
      http_requests_total{job="shop", instance, method, route, status}   счётчик ответов
      up{job="shop", instance}     1, если сбор удался; при 0 счётчиков нет

    1. Срабатывай не позже 5 минут после начала сбоя, не гасни, пока он идёт, и гасни не позже
       10 минут после его конца. Сбой означает, что метрики магазина не собираются или что 15 %
       всех ответов или больше имеют статус 5xx, при любой частоте от 1 запроса в секунду.
    2. Молчи, пока статус 5xx имеют до 2 % ответов, при любой частоте.
    3. Молчи при всплеске 5xx или перезапуске длительностью до 45 с.
    4. Молчи при ответах 4xx: это ошибки клиентов.
    5. Молчи, когда магазин простаивает: меньше 0,1 запроса в секунду, с любым статусом.

    Правила вычисляются каждые 15 с. Можно написать до 5 алертов, и любой из них будит дежурного.
    Правила записи (recording rules) недоступны.
comments:
  expr:
    en: Replace this PromQL. The alert is active while it returns any series.
    ru: Замени это выражение PromQL. Алерт активен, пока оно возвращает хотя бы один ряд.
  duration:
    en: How long the alert must be active before it fires.
    ru: Сколько алерт должен быть активен, прежде чем сработает.
