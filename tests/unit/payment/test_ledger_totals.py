import random

from payment.ledger import Ledger, Payment

DATABASES = ("first", "second", "")


def test_running_totals_equal_a_new_count_after_any_change(tmp_path):
    path, generator = tmp_path / "ledger.sqlite3", random.Random(1)
    ledger = Ledger(path)
    for step in range(300):
        database, choice = generator.choice(DATABASES), generator.random()
        if choice < 0.7:
            ledger.record_charge(Payment(database, generator.randrange(40), 100, None))
        elif choice > 0.97 and step > 100:
            ledger.set_current_database(database)
        elif charges := ledger.list_charges(database, after=0, limit=1000):
            ledger.refund_charge(generator.choice(charges)["id"])
        assert ledger.count_charges() == Ledger(path).count_charges()
    assert all(ledger.count_charges().values())
