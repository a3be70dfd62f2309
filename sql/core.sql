-- Steps are append-only: a released step is never edited.
-- A table cascades from a message, a derived record or a person, or its comment says why it need not.

-- step 1: people, channels, messages and provenance
COMMENT ON TABLE migrations IS 'Stands alone: holds only step numbers.';

CREATE TABLE people (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);

CREATE TABLE accounts (
    platform text NOT NULL DEFAULT 'discord',
    id bigint,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    is_earshot boolean NOT NULL DEFAULT false,
    PRIMARY KEY (platform, id)
);
CREATE INDEX ON accounts (person_id);

-- Every name that an author has posted under, former ones included.
CREATE TABLE names (
    server_id bigint,
    account_id bigint,
    name text,
    words text[] NOT NULL,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (account_id, server_id, name)
);
CREATE INDEX ON names USING gin (words) WITH (fastupdate = off);
CREATE INDEX ON names (person_id);

CREATE TABLE channels (
    id bigint PRIMARY KEY,
    server_id bigint NOT NULL,
    parent_id bigint,
    kind text NOT NULL,
    name text NOT NULL,
    terms bigint[] NOT NULL,  -- of a thread's title
    seen_live boolean NOT NULL  -- only such a channel can be found deleted
);
CREATE INDEX ON channels (parent_id);
CREATE INDEX ON channels USING gin (terms) WITH (fastupdate = off);
COMMENT ON TABLE channels IS 'Stands alone: goes with its messages when the channel is deleted or unindexed.';

CREATE TABLE messages (
    id bigint PRIMARY KEY,
    channel_id bigint NOT NULL,
    server_id bigint NOT NULL,
    author_id bigint NOT NULL,
    sent_at timestamptz NOT NULL,
    edited_at timestamptz,
    fingerprint bigint NOT NULL,
    reply_to bigint,
    pinned boolean NOT NULL,
    forwarded boolean NOT NULL,
    author text NOT NULL,
    text text NOT NULL,  -- empty for a source that is known by its id alone
    terms bigint[] NOT NULL  -- hashes of its distinct search terms
);
CREATE INDEX ON messages (channel_id, id);
CREATE INDEX ON messages (author_id, id) INCLUDE (channel_id);
CREATE INDEX ON messages (reply_to) WHERE reply_to IS NOT NULL;

CREATE FUNCTION drop_names() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM names USING (SELECT DISTINCT author_id, server_id FROM went) gone
    WHERE (account_id, names.server_id) = (gone.author_id, gone.server_id) AND (
        SELECT true FROM messages WHERE author_id = gone.author_id AND server_id = gone.server_id AND text <> '' LIMIT 1
    ) IS NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER author_gone AFTER DELETE ON messages REFERENCING OLD TABLE AS went
    FOR EACH STATEMENT EXECUTE FUNCTION drop_names();

CREATE TABLE deleted_messages (id bigint PRIMARY KEY);
COMMENT ON TABLE deleted_messages IS 'Stands alone: ids only, kept so that nothing deleted comes back.';
CREATE TABLE deleted_channels (id bigint PRIMARY KEY);
COMMENT ON TABLE deleted_channels IS 'Stands alone: ids only, kept so that nothing deleted comes back.';

-- A derived row references one of these, and is read under `channel_ids <@ scope`.
CREATE TABLE derived (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    channel_ids bigint[] NOT NULL,
    owner_id bigint REFERENCES people ON DELETE CASCADE
);
CREATE INDEX ON derived (owner_id) WHERE owner_id IS NOT NULL;

CREATE TABLE sources (
    derived_id bigint NOT NULL REFERENCES derived ON DELETE CASCADE,
    message_id bigint REFERENCES messages ON DELETE CASCADE,
    source_id bigint REFERENCES derived ON DELETE CASCADE,
    CHECK (num_nonnulls(message_id, source_id) = 1)
);
CREATE INDEX ON sources (derived_id);
CREATE INDEX ON sources (message_id);
CREATE INDEX ON sources (source_id) WHERE source_id IS NOT NULL;

CREATE FUNCTION drop_derived() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM derived WHERE id = OLD.derived_id;
    RETURN NULL;
END $$;
CREATE TRIGGER source_gone AFTER DELETE ON sources FOR EACH ROW EXECUTE FUNCTION drop_derived();

CREATE FUNCTION drop_sources() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sources WHERE message_id = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER source_edited AFTER UPDATE ON messages FOR EACH ROW
    WHEN (OLD.fingerprint <> NEW.fingerprint AND (OLD.text <> NEW.text OR NEW.text = ''))
    EXECUTE FUNCTION drop_sources();

-- Work to be done when a derived record goes: removing a copy held elsewhere, or rebuilding from what remains.
-- Losing its record is what makes a row due, so it is queued by the very transaction that deletes the source.
CREATE TABLE cleanups (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    derived_id bigint REFERENCES derived ON DELETE SET NULL,
    kind text NOT NULL,
    reference jsonb NOT NULL,
    attempts int NOT NULL DEFAULT 0,
    not_before timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON cleanups (derived_id);
COMMENT ON TABLE cleanups IS 'Stands alone: ids only, and it must outlive its record to clean up after it.';

CREATE TABLE answered (message_id bigint PRIMARY KEY);
COMMENT ON TABLE answered IS 'Stands alone: ids only, kept for a day so that a repeated event gets one reply.';

-- step 2: reading conversation as it arrives
ALTER TABLE messages ADD mentions jsonb;  -- the name, as the text has it, for each mentioned account

CREATE TABLE reading (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), first_id bigint NOT NULL);
COMMENT ON TABLE reading IS 'Stands alone: the id from which messages are queued for the extraction model, if any.';

CREATE TABLE unread (
    message_id bigint PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    channel_id bigint NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now(),
    not_before timestamptz NOT NULL DEFAULT now(),
    attempts int NOT NULL DEFAULT 0
);

CREATE FUNCTION queue_new() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO unread SELECT id, channel_id FROM came WHERE id >= (SELECT first_id FROM reading) AND text <> '';
    RETURN NULL;
END $$;
CREATE TRIGGER arrived AFTER INSERT ON messages REFERENCING NEW TABLE AS came
    FOR EACH STATEMENT EXECUTE FUNCTION queue_new();

CREATE FUNCTION queue_edited() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO unread SELECT NEW.id, NEW.channel_id FROM reading WHERE NEW.id >= first_id ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER reads_differently AFTER UPDATE ON messages FOR EACH ROW WHEN (OLD.text <> NEW.text AND NEW.text <> '')
    EXECUTE FUNCTION queue_edited();
