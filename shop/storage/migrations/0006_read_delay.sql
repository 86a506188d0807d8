-- For the knob db_delay_ms; see read_delay.py. With this schema first in search_path, an unchanged
-- statement on the catalogue takes shop_storage.read_seconds longer.
CREATE SCHEMA IF NOT EXISTS shop_storage;

-- Not pg_sleep, whose wait event would name the fault in pg_stat_activity.
CREATE OR REPLACE FUNCTION shop_storage.wait_for_read() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    seconds numeric := current_setting('shop_storage.read_seconds');
BEGIN
    IF seconds > 0 THEN
        PERFORM set_config('shop_storage.read_seconds', '0', false);  -- once for each statement
        EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', 'exec sleep ' || seconds);
    END IF;
    RETURN true;
END $$;

-- A view on a table would block a student's ALTER TABLE. These functions record no dependency,
-- and the planner inlines them, so indexes are still used.
CREATE OR REPLACE FUNCTION shop_storage.read_products()
RETURNS TABLE (id integer, name text, price numeric, category_id integer, stock integer)
LANGUAGE sql STABLE AS 'SELECT id, name, price, category_id, stock FROM public.products';

CREATE OR REPLACE FUNCTION shop_storage.read_categories() RETURNS TABLE (id integer, name text)
LANGUAGE sql STABLE AS 'SELECT id, name FROM public.categories';

CREATE OR REPLACE VIEW shop_storage.products AS
SELECT id, name, price::numeric(18, 2), category_id, stock FROM shop_storage.read_products()
WHERE (SELECT shop_storage.wait_for_read());

CREATE OR REPLACE VIEW shop_storage.categories AS
SELECT id, name FROM shop_storage.read_categories() WHERE (SELECT shop_storage.wait_for_read());
