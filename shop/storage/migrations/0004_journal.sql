-- The changes that a running drill or incident must undo. At most one row.
CREATE TABLE lab_journal (
    id boolean PRIMARY KEY DEFAULT true CHECK (id),
    document json NOT NULL
);
