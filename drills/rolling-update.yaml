title:
  en: A rolling update under load
  ru: Постепенное обновление под нагрузкой
story:
  en: >
    Kubernetes replaces the shop's replicas in turn, and never lets the number of ready pods fall.
    Readers browse the catalogue, and buyers wait six seconds for their payments. The pods have no
    probe at first, then a readiness probe and a preStop pause, and then a graceful shutdown as
    well. Which requests fail in each update?
  ru: >
    Kubernetes по очереди заменяет реплики магазина и не даёт числу готовых подов уменьшиться.
    Читатели смотрят каталог, а покупатели ждут оплату по шесть секунд. Сначала у подов нет проб,
    затем появляются readiness-проба и пауза preStop, а потом и плавная остановка. Какие запросы
    получат отказ при каждом обновлении?
debrief:
  en: >
    Without a readiness probe, a pod is ready as soon as its container starts. Kubernetes sends it
    traffic before it listens and stops an old pod, so requests fail while the rollout looks
    healthy. The probe keeps a new pod out of the Service until it responds, and the preStop pause
    lets the Service drop an old pod before SIGTERM. That protects new requests only: orders in
    flight are still interrupted. With shutdown_grace the old pod finishes them, and nothing fails.
  ru: >
    Без readiness-пробы под считается готовым, как только запустился контейнер. Kubernetes отправляет
    ему трафик раньше, чем тот открыл порт, и останавливает старый под, поэтому запросы падают, а
    обновление выглядит успешным. Проба не пускает новый под в Service, пока он не ответит, а пауза
    preStop даёт Service убрать старый под до SIGTERM. Это защищает только новые запросы: начатые
    заказы всё равно обрываются. С shutdown_grace старый под доводит их до конца, и отказов нет.
proves: [readiness_probe, shutdown_grace]
target: replicas
sample_seconds: 1
setup: {checkout_mode: two_phase, delay_ms: 6000, reconcile_after: 1}
load:
  readers: {scenario: product, rate: 10, timeout: 3}
  buyers: {scenario: checkout, rate: 3, timeout: 15}
plot:
  Requests:
    successes per second: goodput()
    catalogue errors per second: rate("product", status="failed")
    checkout errors per second: rate(["add", "order"], status="failed")
  Replicas:
    ready replicas: gauge("replicas_ready")
    replaced replicas: gauge("replicas_replaced")
phases:
  - name: no probe
    seconds: 60
    do:
      - replicas: 2
      - {at: 2, rolling_update: true}
    until: gauge("replicas_replaced") == gauge("replicas_desired")
    expect:
      lowest share of replicas that are ready: low("replicas_ready", since=2) / gauge("replicas_desired") ~ 1
      failed catalogue reads: count("product", status="failed") > 0
  - name: readiness and preStop
    seconds: 60
    do:
      - readiness_probe: /readyz
      - pre_stop: 3
      - replicas: 2
      - {at: 2, rolling_update: true}
    until: gauge("replicas_replaced") == gauge("replicas_desired")
    ask: [share of catalogue reads that succeed]
    expect:
      share of catalogue reads that succeed: share("product", status="ok") == 1
      interrupted orders: count("order", status="failed") > 0
  - name: graceful shutdown too
    seconds: 60
    set: {shutdown_grace: 15}
    do:
      - replicas: 2
      - {at: 2, rolling_update: true}
    until: gauge("replicas_replaced") == gauge("replicas_desired")
    ask: [interrupted orders]
    expect:
      share of catalogue reads that succeed: share("product", status="ok") == 1
      interrupted orders: count("order", status="failed") == 0
      duration of the median order, in seconds: percentile(50, "order") >= 0.8 * delay_ms / 1000
  - name: reconciliation
    seconds: 30
    set: {reconcile_seconds: 1}
    load: none
    until: audit("pending_orders") == 0
    expect:
      charges without an order: audit("money_without_order") == 0
