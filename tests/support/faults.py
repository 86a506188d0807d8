"""A drill with each action on PostgreSQL and Redis, for the tests of both runners."""

FAULT_DRILL = """
title: {en: Faults, ru: Сбои}
story: {en: Orders under a fault., ru: Заказы во время сбоя.}
phases:
  - name: inject
    seconds: 1
    do: [{fault: writes-disabled}, {redis: PING}]
  - name: broken
    seconds: 1
    load: {buyers: {scenario: checkout, rate: 3}}
    expect:
      paid orders: count("order", status=201) == 0
  - name: repair
    seconds: 1
    do:
      - sql: ALTER SYSTEM SET default_transaction_read_only = off
      - sql: SELECT pg_reload_conf()
  - name: repaired
    seconds: 1
    load: {buyers: {scenario: checkout, rate: 3}}
    expect:
      paid orders: count("order", status=201) > 0
"""
