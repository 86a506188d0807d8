SET LOCAL jit = off;
SET LOCAL work_mem = '64MB';

INSERT INTO categories (name) SELECT 'Категория ' || n FROM generate_series(1, 20) n;

INSERT INTO products (name, price, category_id, stock)
SELECT 'Товар ' || n, 100 + 37 * n % 49901, 1 + (n - 1) % 20, 1000000
FROM generate_series(1, 10000) n;

-- The password is `password`, hashed at cost 12.
INSERT INTO users (email, password_hash)
SELECT 'user' || lpad(n::text, 4, '0') || '@shop.lab', '$2b$12$ay4wpkD8H0FhQB6Ms5XSZ.JITr6yqCC7HIK/lB.k3bLb1UFgOzvyO'
FROM generate_series(1, 1000) n;

INSERT INTO order_items (id, order_id, product_id, qty, price)
SELECT row_number() OVER (), order_id, product_id, qty, 100 + 37 * product_id % 49901
FROM (
    SELECT n AS order_id, 1 + (n * 7919 + line * 3331) % 10000 AS product_id,
           1 + (n / 7 + line) % 3 AS qty
    FROM (SELECT n, generate_series(0, n % 3) AS line FROM generate_series(1, 200000) n) lines
) items;

INSERT INTO orders (id, user_id, status, total, created_at)
SELECT order_id, 1 + (order_id - 1) % 1000, 'paid', sum(qty * price),
       now() - (200001 - order_id) * interval '2 minutes'
FROM order_items GROUP BY order_id ORDER BY order_id;

SELECT setval(pg_get_serial_sequence('orders', 'id'), max(id)) FROM orders;
SELECT setval(pg_get_serial_sequence('order_items', 'id'), max(id)) FROM order_items;

ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (user_id) REFERENCES users;
CREATE INDEX order_items_order_id_idx ON order_items (order_id);
ALTER TABLE order_items
    ADD PRIMARY KEY (id),
    ADD FOREIGN KEY (order_id) REFERENCES orders ON DELETE CASCADE,
    ADD FOREIGN KEY (product_id) REFERENCES products;

-- One row. The id tells this database's orders from those of a wiped one in the provider's ledger.
CREATE TABLE seed AS
SELECT gen_random_uuid()::text AS database_id, max(id) AS last_order, 1000000 AS stock,
       10000 AS last_product
FROM orders;

CREATE EXTENSION IF NOT EXISTS pg_stat_statements;
ANALYZE categories, products, users, orders, order_items;
