-- The schema of one segment. Times are Unix nanoseconds.
PRAGMA journal_mode = WAL;
BEGIN;

-- One row for each accepted request. Row ids follow the order of arrival, so this table turns a
-- time range into a range of ids. `digest` recognizes a request that is delivered twice.
CREATE TABLE batches (
    digest BLOB NOT NULL UNIQUE,
    signal TEXT NOT NULL,
    first_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    min_time_ns INTEGER NOT NULL,
    max_time_ns INTEGER NOT NULL
);
CREATE INDEX batches_by_time ON batches (signal, max_time_ns, min_time_ns, first_id, last_id);

-- A series is one combination of the columns that have few distinct values. Filters on them select
-- series, and then read only those series' ranges of the covering index.
CREATE TABLE log_series (
    id INTEGER PRIMARY KEY,
    service TEXT NOT NULL,
    level TEXT NOT NULL,
    status TEXT NOT NULL,
    route TEXT NOT NULL,
    UNIQUE (service, level, status, route)
);
CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    duration_ms REAL,
    line TEXT NOT NULL
);
CREATE INDEX logs_by_series ON logs (series_id, time_ns, duration_ms);
-- Holds only row ids; see text_index.py.
CREATE VIRTUAL TABLE log_index USING fts5 (
    document, content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1'
);
CREATE VIRTUAL TABLE log_terms USING fts5vocab (log_index, instance);

CREATE TABLE span_series (
    id INTEGER PRIMARY KEY,
    service TEXT NOT NULL,
    name TEXT NOT NULL,
    route TEXT NOT NULL,
    http_status INTEGER NOT NULL,
    is_error INTEGER NOT NULL,
    UNIQUE (service, name, route, http_status, is_error)
);
CREATE TABLE spans (
    id INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    duration_ms REAL NOT NULL,
    trace_id BLOB NOT NULL,
    otlp BLOB NOT NULL
);
CREATE INDEX spans_by_series ON spans (series_id, time_ns, duration_ms);
CREATE INDEX spans_by_trace ON spans (trace_id);
CREATE TABLE span_links (
    target_trace_id BLOB NOT NULL,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (target_trace_id, source_id)
) WITHOUT ROWID;

COMMIT;
