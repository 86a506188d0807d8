title:
  en: What a liveness probe should check
  ru: Что должна проверять liveness-проба
story:
  en: >
    Replicas of the shop serve the catalogue, which needs only PostgreSQL. Redis freezes while their
    liveness probe is /healthz, and again while it is /readyz, which also checks Redis. What does
    Kubernetes do in each case, and what do readers see?
  ru: >
    Реплики магазина отдают каталог, которому нужен только PostgreSQL. Redis зависает, когда их
    liveness-проба смотрит на /healthz, а затем когда она смотрит на /readyz, который проверяет и
    Redis. Что в каждом случае сделает Kubernetes и что увидят читатели?
debrief:
  en: >
    A failed liveness probe restarts the container, which helps only if the fault is inside it.
    /healthz checks the process alone, so the catalogue stays up. /readyz fails on all replicas at
    the same time, because they share Redis. After three failures, 2 s apart, Kubernetes restarts
    them all. Redis is still frozen, and now the catalogue is down as well; each further restart
    waits longer (CrashLoopBackOff). A readiness probe on a shared dependency has a similar effect:
    it removes every replica from the Service.
  ru: >
    Проваленная liveness-проба перезапускает контейнер, а это помогает, только если сбой внутри него.
    /healthz проверяет лишь сам процесс, поэтому каталог продолжает работать. /readyz отказывает на
    всех репликах одновременно, потому что Redis у них общий. После трёх отказов с интервалом в 2 с
    Kubernetes перезапускает их все. Redis по-прежнему висит, а теперь недоступен и каталог; каждый
    следующий перезапуск ждёт дольше (CrashLoopBackOff). Readiness-проба общей зависимости действует
    похоже: она убирает из Service все реплики.
proves: [liveness_probe, pause]
target: replicas
sample_seconds: 1
load: {scenario: product, rate: 10, timeout: 3}
plot:
  Catalogue reads:
    successes per second: goodput()
    errors per second: rate(status="failed")
  Replicas:
    ready replicas: gauge("replicas_ready")
    container restarts: gauge("replicas_restarts")
phases:
  - name: probe of the process
    seconds: 14
    do:
      - readiness_probe: /healthz
      - liveness_probe: /healthz
      - replicas: 2
      - pause: redis
    ask: [container restarts, share of requests that succeed]
    expect:
      container restarts: gauge("replicas_restarts") == 0
      share of requests that succeed: share(status="ok") == 1
  - name: probe of a dependency
    seconds: 30
    do:
      - resume: redis
      - liveness_probe: /readyz
      - replicas: 2
      - pause: redis
    until: gauge("replicas_restarts") >= gauge("replicas_desired")
    drain: false
    expect:
      failed catalogue reads: count(status="failed") > 0
      # Three failed probes span two intervals of 2 s. The first may start 1 s before the phase.
      seconds until the first error: first(status="failed") > (3 - 1) * 2 - 1
  - name: back
    seconds: 60
    do: [{resume: redis}]
    until: share(status="ok", since=-3) == 1
