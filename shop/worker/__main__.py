from servicekit.http.server import run_server
from shop.settings import ShopSettings

if __name__ == "__main__":
    settings = ShopSettings.from_environment()
    # Its metrics need no authentication, so it listens on loopback regardless of BIND_ADDR.
    settings = settings.model_copy(update={"bind_addr": "127.0.0.1"})
    run_server("shop.worker.app:create_app", settings, settings.worker_port)
