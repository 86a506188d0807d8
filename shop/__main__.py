from servicekit.http.process import prepare_process
from shop.exercise.request import accept_request
from shop.knobs import ShopKnobs
from shop.rollout.master import exec_master
from shop.settings import ShopSettings

if __name__ == "__main__":
    settings = ShopSettings.from_environment()
    ShopKnobs.from_environment()  # reports an invalid variable once, before the workers start
    if accept_request(settings):
        from servicekit.http.server import run_server

        # One process and no master, because a student's pattern keeps its state in memory.
        run_server("shop.exercise.app:create_app", settings, settings.shop_port)
        raise SystemExit
    temporary_directory = prepare_process(settings, settings.web_concurrency)
    exec_master(
        host=settings.listen_addr or settings.bind_addr,
        port=settings.shop_port,
        canary_host=settings.listen_addr or "127.0.0.1",  # only the gateway connects to it
        worker_count=settings.web_concurrency,
        temporary_directory=temporary_directory,
    )
