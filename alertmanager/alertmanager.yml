# Alerts are shown in the console, in Alertmanager's web UI and in Grafana. For notifications,
# add a webhook_configs, telegram_configs or email_configs entry to the receiver.
route:
  receiver: screen
  group_by: [alertname]
  group_wait: 5s
  group_interval: 30s
  repeat_interval: 1h

receivers:
  - name: screen

# One cause gives one notification.
inhibit_rules:
  - source_matchers: [burn="fast"]
    target_matchers: [burn="slow"]
    equal: [slo]
  - source_matchers: ['alertname=~"PaymentDown|WorkerDown"']
    target_matchers: [alertname="ExporterDown"]
    equal: [job]
  - source_matchers: [alertname="ShopDown"]
    target_matchers: [alertname="ShopNoTraffic"]
