-- Units sold by the orders after the seed and up to last_order, so that an audit reads only the
-- later orders. It is a cache: the audit rebuilds it from the orders.
CREATE TABLE sales_checkpoint (
    product_id integer PRIMARY KEY,
    qty bigint NOT NULL
);
CREATE TABLE sales_checkpoint_cursor AS SELECT last_order FROM seed;
