-- step 1: summaries, each of the messages that are its record's sources
CREATE TABLE summaries (
    derived_id bigint PRIMARY KEY REFERENCES derived ON DELETE CASCADE,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    points jsonb NOT NULL,  -- of message, kind, text and weight
    made_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON summaries (last_id);
