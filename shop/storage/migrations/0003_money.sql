-- Orders that are not settled yet. Reconciliation processes one after due_at;
-- while that is null, a queued job owns it.
CREATE TABLE unsettled_orders (
    order_id bigint PRIMARY KEY REFERENCES orders ON DELETE CASCADE,
    due_at timestamptz
);

CREATE TABLE idempotency_keys (
    user_id integer NOT NULL,
    key text NOT NULL,
    order_id bigint NOT NULL,
    answered_pending boolean NOT NULL DEFAULT false,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, key)
);
CREATE INDEX idempotency_keys_expires_at_idx ON idempotency_keys (expires_at);

-- The id of the last charge imported from the provider. One row.
CREATE TABLE charge_cursor AS SELECT 0::bigint AS last_charge;

-- The one charge that pays for each paid order.
CREATE TABLE order_payments (
    order_id bigint PRIMARY KEY,
    charge_id bigint NOT NULL
);

-- Every other charge: undecided while its order may still be paid, and then surplus.
CREATE TABLE unmatched_charges (
    charge_id bigint PRIMARY KEY,
    order_id bigint NOT NULL,
    amount numeric(18, 2) NOT NULL,
    surplus boolean NOT NULL DEFAULT false
);
CREATE INDEX unmatched_charges_undecided_idx ON unmatched_charges (order_id) WHERE NOT surplus;
