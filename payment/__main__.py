from payment.edge import EdgeProtocol
from payment.settings import PaymentKnobs, PaymentSettings
from servicekit.http.server import run_server

if __name__ == "__main__":
    settings = PaymentSettings.from_environment()
    PaymentKnobs.from_environment()
    run_server("payment.app:create_app", settings, settings.payment_port, protocol=EdgeProtocol)
