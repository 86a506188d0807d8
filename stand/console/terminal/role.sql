-- Creates the role of the console's SQL view, or restores it. It runs before every script.
--
-- The shop connects as a superuser, so a trigger, default, rule or function that this role could
-- define would run as one. Therefore the role owns nothing, and it can create nothing.
SET LOCAL synchronous_commit = off;
DO $$
DECLARE
    routine regprocedure;
BEGIN
    IF to_regrole('stand_console') IS NULL THEN
        CREATE ROLE stand_console
            IN ROLE pg_read_all_stats, pg_read_all_settings, pg_signal_backend;
        GRANT ALTER SYSTEM ON PARAMETER default_transaction_read_only TO stand_console;
    END IF;

    -- A role may change its own password and defaults, which could lock it out.
    ALTER ROLE stand_console LOGIN NOREPLICATION PASSWORD 'shop';
    IF ARRAY(SELECT unnest(setconfig) FROM pg_db_role_setting
             WHERE setrole = 'stand_console'::regrole)
        != '{temp_file_limit=256MB, log_min_messages=panic}'
    THEN
        ALTER ROLE stand_console RESET ALL;
        ALTER ROLE stand_console IN DATABASE shop RESET ALL;
        ALTER ROLE stand_console IN DATABASE postgres RESET ALL;
        -- Only a superuser can change these two.
        ALTER ROLE stand_console SET temp_file_limit = '256MB';
        ALTER ROLE stand_console SET log_min_messages = panic;
    END IF;

    -- Each of these could fill the disk, and PostgreSQL gives it to PUBLIC: temporary tables,
    -- loops, large objects, WAL messages and replication slots.
    IF has_database_privilege('stand_console', 'shop', 'TEMPORARY') THEN
        REVOKE TEMPORARY ON DATABASE shop FROM PUBLIC;
    END IF;
    IF has_language_privilege('stand_console', 'plpgsql', 'USAGE') THEN
        REVOKE USAGE ON LANGUAGE plpgsql FROM PUBLIC;
    END IF;
    FOR routine IN
        SELECT oid FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
            AND proname LIKE ANY ('{lo\\_%, lowrite, pg_logical_%, %replication_slot%}')
            AND proname NOT LIKE 'pg_%get_%'  -- the statistics views call these
            AND has_function_privilege('stand_console', oid, 'EXECUTE')
    LOOP
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', routine);
    END LOOP;

    FOR routine IN
        SELECT oid FROM pg_proc WHERE proname IN ('pg_reload_conf', 'pg_stat_statements_reset')
            AND NOT has_function_privilege('stand_console', oid, 'EXECUTE')
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO stand_console', routine);
    END LOOP;
END $$
