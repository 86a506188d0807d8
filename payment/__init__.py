"""A payment provider with configurable faults and a ledger of every charge."""
