-- How the shop connects to the payment provider. At most one row; none means the defaults.
CREATE TABLE provider_settings (
    id boolean PRIMARY KEY DEFAULT true CHECK (id),
    document json NOT NULL
);
