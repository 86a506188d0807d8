"""The embedded store: a service that keeps logs and spans in SQLite, in place of Loki and Tempo.

app.py            HTTP routes
service.py        runs writes and queries in separate threads
payloads.py       decodes Loki's push API and OTLP into rows
writer.py         writes the rows, and enforces the age and size limits
segment.py        one SQLite file; schema.sql is its schema
text_index.py     the terms under which a log line is indexed and searched
log_queries.py    search, histogram and counts, over log_selection.py
trace_queries.py  search, and a trace by id
"""
