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

-- step 3: erasure, retention, options, budgets, approvals and the ledger
-- An account's id is unique by itself: Telegram's are stored negated.
CREATE UNIQUE INDEX ON accounts (id);

CREATE TABLE erasures (
    account_id bigint PRIMARY KEY,
    before bigint NOT NULL,  -- none of their messages with a lower id is stored
    opted_out boolean NOT NULL,
    finished boolean NOT NULL DEFAULT false
);
COMMENT ON TABLE erasures IS 'Stands alone: ids only, kept so that nothing erased comes back.';

CREATE TABLE floors (channel_id bigint PRIMARY KEY, first_id bigint NOT NULL);
COMMENT ON TABLE floors IS 'Stands alone: ids only, kept so that nothing past its retention comes back.';

CREATE TABLE options (
    server_id bigint,  -- 0 for the operator's
    channel_id bigint,  -- 0 for the whole server
    name text,
    value jsonb NOT NULL,
    PRIMARY KEY (server_id, channel_id, name)
);
COMMENT ON TABLE options IS 'Stands alone: settings of a server, which outlive whoever chose them.';

CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    server_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    person_id bigint REFERENCES people ON DELETE SET NULL,
    what text NOT NULL,
    value jsonb
);
CREATE INDEX ON audit (server_id, id);
CREATE INDEX ON audit (person_id);
COMMENT ON TABLE audit IS 'Stands alone: the record of a server, which loses its author at an erasure.';

CREATE TABLE usage (
    at timestamptz NOT NULL DEFAULT now(),
    server_id bigint NOT NULL,  -- 0 in a DM
    person_id bigint REFERENCES people ON DELETE SET NULL,
    feature text NOT NULL,
    model text NOT NULL DEFAULT '',
    tool text NOT NULL DEFAULT '',
    tokens_in int NOT NULL DEFAULT 0,
    tokens_out int NOT NULL DEFAULT 0,
    dollars float8 NOT NULL DEFAULT 0
);
CREATE INDEX ON usage (server_id, at);
CREATE INDEX ON usage (person_id);
COMMENT ON TABLE usage IS 'Stands alone: numbers only, which lose their person at an erasure.';

CREATE TABLE spending (
    resource text,
    server_id bigint,  -- 0 for a person's total
    account_id bigint,  -- 0 for a server's total
    month date,
    used float8 NOT NULL,
    PRIMARY KEY (resource, server_id, account_id, month)
);
COMMENT ON TABLE spending IS 'Stands alone: this month''s totals, which an erasure must not reset.';

CREATE TABLE approvals (
    derived_id bigint PRIMARY KEY REFERENCES derived ON DELETE CASCADE,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    tool text NOT NULL,
    arguments text NOT NULL,  -- sealed
    asked_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON approvals (person_id);

-- What a restore must do again, on its way to a file beside the backups.
CREATE TABLE ledger (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    change text NOT NULL,
    relation text NOT NULL,
    columns text[] NOT NULL,
    rows jsonb NOT NULL
);
COMMENT ON TABLE ledger IS 'Stands alone: ids only, and it must outlive what it names.';

CREATE TABLE backed_up (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));
COMMENT ON TABLE backed_up IS 'Stands alone: has a row once a backup has been made, from when the ledger matters.';

CREATE FUNCTION write_ledger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'INSERT INTO ledger (change, relation, columns, rows) '
        'SELECT $1, $2, $3, jsonb_agg(jsonb_build_array(%s)) FROM changed WHERE %s HAVING count(*) > 0',
        TG_ARGV[1], TG_ARGV[2]
    ) USING TG_ARGV[0], TG_TABLE_NAME::text, string_to_array(TG_ARGV[1], ', ');
    RETURN NULL;
END $$;

-- A restore deletes again the rows that had these ids.
CREATE PROCEDURE log_deletions(relation regclass, ids text, condition text = 'true') LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER ledger_delete AFTER DELETE ON %s REFERENCING OLD TABLE AS changed '
        'FOR EACH STATEMENT EXECUTE FUNCTION write_ledger(delete, %L, %L)', relation, ids, condition
    );
END $$;

-- A restore writes these columns again, none of which may hold words. They include its primary key.
CREATE PROCEDURE log_writes(relation regclass, columns text, condition text = 'true') LANGUAGE plpgsql AS $$
DECLARE event text;
BEGIN
    FOREACH event IN ARRAY ARRAY['insert', 'update'] LOOP
        EXECUTE format(
            'CREATE TRIGGER ledger_%s AFTER %1$s ON %s REFERENCING NEW TABLE AS changed '
            'FOR EACH STATEMENT EXECUTE FUNCTION write_ledger(write, %L, %L)', event, relation, columns, condition
        );
    END LOOP;
END $$;

CREATE FUNCTION log_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO ledger (change, relation, columns, rows)
    VALUES ('edit', 'messages', '{id}', jsonb_build_array(jsonb_build_array(OLD.id)));
    RETURN NULL;
END $$;
CREATE TRIGGER ledger_edit AFTER UPDATE ON messages FOR EACH ROW
    WHEN (OLD.fingerprint <> NEW.fingerprint) EXECUTE FUNCTION log_edit();

CALL log_writes('deleted_messages', 'id');
CALL log_writes('deleted_channels', 'id');
CALL log_writes('erasures', 'account_id, before, opted_out');
CALL log_writes('floors', 'channel_id, first_id');
-- The ledger is not encrypted, so it leaves out text, and the operator's options, which can hold addresses.
CALL log_deletions('options', 'server_id, channel_id, name',
    $$server_id <> 0 AND jsonb_typeof(value) <> 'string'$$);
CALL log_writes('options', 'server_id, channel_id, name, value',
    $$server_id <> 0 AND jsonb_typeof(value) <> 'string'$$);
CALL log_deletions('approvals', 'derived_id');
COMMENT ON TABLE accounts IS 'Not in the ledger: it goes only with its person.';
COMMENT ON TABLE names IS 'Not in the ledger: it goes only with its messages.';
COMMENT ON TABLE derived IS 'Not in the ledger: it goes with its sources, or with a row that is.';

-- step 4: Telegram's users
CREATE TABLE telegram_users (
    id bigint PRIMARY KEY,
    tier text NOT NULL DEFAULT 'free',
    suspended boolean NOT NULL DEFAULT false
);
COMMENT ON TABLE telegram_users IS 'Stands alone: ids only. It is the operator''s list, which an erasure must not undo.';
CALL log_writes('telegram_users', 'id, tier, suspended');

CREATE TABLE telegram_links (
    telegram_id bigint PRIMARY KEY,
    person_id bigint NOT NULL UNIQUE REFERENCES people ON DELETE CASCADE,  -- whose account is on Discord
    is_latest boolean NOT NULL DEFAULT true  -- they last spoke to the bot on Telegram
);
CALL log_deletions('telegram_links', 'telegram_id');

-- Either side of a link can make a token. So a table's tokens go when it ends, and are never brought into one.
CREATE FUNCTION revoke_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('DELETE FROM %s WHERE person_id = $1', TG_ARGV[0])
    USING coalesce(OLD.person_id, (SELECT person_id FROM accounts WHERE id = -NEW.telegram_id));
    RETURN NULL;
END $$;

-- step 5: a restore names the settings that it cannot write again
CREATE FUNCTION note_option() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE changed options = coalesce(NEW, OLD);
BEGIN
    IF changed.server_id = 0 OR jsonb_typeof(changed.value) = 'string' THEN
        INSERT INTO ledger (change, relation, columns, rows) VALUES (
            'note', 'options', '{server_id, channel_id, name}',
            jsonb_build_array(jsonb_build_array(changed.server_id, changed.channel_id, changed.name))
        );
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER ledger_note AFTER INSERT OR UPDATE OR DELETE ON options FOR EACH ROW EXECUTE FUNCTION note_option();
