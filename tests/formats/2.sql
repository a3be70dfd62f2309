--
-- PostgreSQL database dump
--

\restrict b7hf4vEERrqyMBB6IRhu1lrcRW7m3MMztOx8tk1MlnguEfFnHhGKk6KdK3gE5Cb

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: vector; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;


--
-- Name: EXTENSION vector; Type: COMMENT; Schema: -; Owner: -
--

COMMENT ON EXTENSION vector IS 'vector data type and ivfflat and hnsw access methods';


--
-- Name: count_tiers(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.count_tiers() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format(
        'INSERT INTO level_tiers AS held SELECT server_id, prestige, floor(sqrt(xp)), sum(change) FROM (%s) changes '
        'GROUP BY 1, 2, 3 HAVING sum(change) <> 0 ORDER BY 1, 2, 3 '
        'ON CONFLICT (server_id, prestige, tier) DO UPDATE SET members = held.members + excluded.members', TG_ARGV[0]
    );
    RETURN NULL;
END $$;


--
-- Name: drop_derived(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.drop_derived() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM derived WHERE id = OLD.derived_id;
    RETURN NULL;
END $$;


--
-- Name: drop_entrys_uses(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.drop_entrys_uses() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM sources WHERE source_id = OLD.derived_id;
    RETURN NULL;
END $$;


--
-- Name: drop_names(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.drop_names() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    DELETE FROM names USING (SELECT DISTINCT author_id, server_id FROM went) gone
    WHERE (account_id, names.server_id) = (gone.author_id, gone.server_id) AND (
        SELECT true FROM messages WHERE author_id = gone.author_id AND server_id = gone.server_id AND text <> '' LIMIT 1
    ) IS NULL;
    RETURN NULL;
END $$;


--
-- Name: drop_sources(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.drop_sources() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM sources WHERE message_id = OLD.id;
    RETURN NULL;
END $$;


--
-- Name: drop_vector(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.drop_vector() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM vectors WHERE message_id = OLD.id;
    RETURN NULL;
END $$;


--
-- Name: index_messages(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.index_messages() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO postings
    SELECT unnest(terms), id, channel_id, least(cardinality(terms), 32767) FROM came ORDER BY 1, 2;
    -- A single word, such as "thanks", has no meaning that its term does not already carry.
    INSERT INTO unembedded SELECT id FROM came
    WHERE cardinality(terms) > 1 AND (TG_OP = 'INSERT' OR (SELECT true FROM vectors WHERE message_id = id) IS NULL)
    ON CONFLICT DO NOTHING;
    INSERT INTO corpus_sizes AS size SELECT channel_id, count(*) FROM came WHERE text <> '' GROUP BY 1
    ON CONFLICT (channel_id) DO UPDATE SET messages = size.messages + excluded.messages;
    RETURN NULL;
END $$;


--
-- Name: log_deletions(regclass, text, text); Type: PROCEDURE; Schema: public; Owner: -
--

CREATE PROCEDURE public.log_deletions(IN relation regclass, IN ids text, IN condition text DEFAULT 'true'::text)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER ledger_delete AFTER DELETE ON %s REFERENCING OLD TABLE AS changed '
        'FOR EACH STATEMENT EXECUTE FUNCTION write_ledger(delete, %L, %L)', relation, ids, condition
    );
END $$;


--
-- Name: log_edit(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.log_edit() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO ledger (change, relation, columns, rows)
    VALUES ('edit', 'messages', '{id}', jsonb_build_array(jsonb_build_array(OLD.id)));
    RETURN NULL;
END $$;


--
-- Name: log_writes(regclass, text, text); Type: PROCEDURE; Schema: public; Owner: -
--

CREATE PROCEDURE public.log_writes(IN relation regclass, IN columns text, IN condition text DEFAULT 'true'::text)
    LANGUAGE plpgsql
    AS $_$
DECLARE event text;
BEGIN
    FOREACH event IN ARRAY ARRAY['insert', 'update'] LOOP
        EXECUTE format(
            'CREATE TRIGGER ledger_%s AFTER %1$s ON %s REFERENCING NEW TABLE AS changed '
            'FOR EACH STATEMENT EXECUTE FUNCTION write_ledger(write, %L, %L)', event, relation, columns, condition
        );
    END LOOP;
END $_$;


--
-- Name: note_option(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.note_option() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: queue_edited(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.queue_edited() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO unread SELECT NEW.id, NEW.channel_id FROM reading WHERE NEW.id >= first_id ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;


--
-- Name: queue_files(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.queue_files() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO media_queue SELECT id, server_id FROM came WHERE text LIKE '%[file] %'
    ON CONFLICT (message_id) DO UPDATE SET (slow, attempts, not_before) = (false, 0, clock_timestamp());
    RETURN NULL;
END $$;


--
-- Name: queue_new(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.queue_new() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO unread SELECT id, channel_id FROM came WHERE id >= (SELECT first_id FROM reading) AND text <> '';
    RETURN NULL;
END $$;


--
-- Name: revoke_tokens(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.revoke_tokens() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
BEGIN
    EXECUTE format('DELETE FROM %s WHERE person_id = $1', TG_ARGV[0])
    USING coalesce(OLD.person_id, (SELECT person_id FROM accounts WHERE id = -NEW.telegram_id));
    RETURN NULL;
END $_$;


--
-- Name: unindex_messages(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.unindex_messages() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM went) THEN
        RETURN NULL;
    END IF;
    DELETE FROM postings USING (SELECT unnest(terms) AS term, id FROM went ORDER BY 1, 2) AS old_posting
    WHERE postings.term = old_posting.term AND message_id = old_posting.id;
    DELETE FROM unembedded WHERE message_id = ANY(ARRAY(SELECT id FROM went));
    UPDATE corpus_sizes size SET messages = messages - lost.count
    FROM (SELECT channel_id, count(*) FROM went WHERE text <> '' GROUP BY 1) lost
    WHERE size.channel_id = lost.channel_id;
    DELETE FROM corpus_sizes WHERE messages = 0 AND channel_id = ANY(ARRAY(SELECT DISTINCT channel_id FROM went));
    RETURN NULL;
END $$;


--
-- Name: write_ledger(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.write_ledger() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
BEGIN
    EXECUTE format(
        'INSERT INTO ledger (change, relation, columns, rows) '
        'SELECT $1, $2, $3, jsonb_agg(jsonb_build_array(%s)) FROM changed WHERE %s HAVING count(*) > 0',
        TG_ARGV[1], TG_ARGV[2]
    ) USING TG_ARGV[0], TG_TABLE_NAME::text, string_to_array(TG_ARGV[1], ', ');
    RETURN NULL;
END $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: account_consents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.account_consents (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    email bytea NOT NULL,
    consented_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: account_consents_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.account_consents ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.account_consents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: account_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.account_links (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    email bytea NOT NULL,
    subject text NOT NULL,
    linked_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: account_links_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.account_links ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.account_links_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: account_offers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.account_offers (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    details text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: account_offers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.account_offers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.account_offers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: account_requests; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.account_requests (
    id bigint NOT NULL,
    account_id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: TABLE account_requests; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.account_requests IS 'Stands alone: ids and times for 30 days, as an erasure must not reset the limit.';


--
-- Name: account_requests_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.account_requests ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.account_requests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: account_sign_ins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.account_sign_ins (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    step text NOT NULL,
    digest bytea NOT NULL,
    name text NOT NULL,
    locale text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: account_sign_ins_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.account_sign_ins ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.account_sign_ins_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: accounts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.accounts (
    platform text DEFAULT 'discord'::text NOT NULL,
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    is_earshot boolean DEFAULT false NOT NULL
);


--
-- Name: TABLE accounts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.accounts IS 'Not in the ledger: it goes only with its person.';


--
-- Name: alert_notices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alert_notices (
    id bigint NOT NULL,
    alert_id bigint NOT NULL,
    news text NOT NULL,
    standing text,
    made_at timestamp with time zone DEFAULT now() NOT NULL,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    refused boolean DEFAULT false NOT NULL
);


--
-- Name: alert_notices_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.alert_notices ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.alert_notices_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: alerts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alerts (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    draft text,
    watch text NOT NULL,
    locale text NOT NULL,
    of_saved_wallet boolean NOT NULL,
    crossed boolean NOT NULL,
    ended boolean DEFAULT false NOT NULL,
    unread_since timestamp with time zone,
    outage_told boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: alerts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: answered; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.answered (
    message_id bigint NOT NULL
);


--
-- Name: TABLE answered; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.answered IS 'Stands alone: ids only, kept for a day so that a repeated event gets one reply.';


--
-- Name: answers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.answers (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    request_id bigint NOT NULL,
    is_message boolean NOT NULL,
    channel_id bigint,
    cited bigint[] NOT NULL,
    unanswered boolean NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: TABLE answers; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.answers IS 'Not in the ledger: ids only, and it goes with its person or its age.';


--
-- Name: answers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.answers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.answers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: approvals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.approvals (
    derived_id bigint NOT NULL,
    person_id bigint NOT NULL,
    tool text NOT NULL,
    arguments text NOT NULL,
    asked_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: ask_closings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ask_closings (
    message_id bigint NOT NULL,
    person_id bigint NOT NULL
);


--
-- Name: ask_notices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ask_notices (
    message_id bigint NOT NULL,
    person_id bigint NOT NULL
);


--
-- Name: TABLE ask_notices; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.ask_notices IS 'Not in the ledger: it goes only with its message or its person.';


--
-- Name: ask_subscribers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ask_subscribers (
    person_id bigint NOT NULL,
    first_id bigint NOT NULL,
    locale text NOT NULL
);


--
-- Name: asks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.asks (
    derived_id bigint NOT NULL,
    message_id bigint NOT NULL,
    asker_id bigint NOT NULL,
    assignee_id bigint NOT NULL,
    assignee text NOT NULL,
    task text NOT NULL,
    due date
);


--
-- Name: TABLE asks; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.asks IS 'Not in the ledger: it goes only with its sources or its people.';


--
-- Name: audit; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    server_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    person_id bigint,
    what text NOT NULL,
    value jsonb
);


--
-- Name: TABLE audit; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.audit IS 'Stands alone: the record of a server, which loses its author at an erasure.';


--
-- Name: audit_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: backed_up; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.backed_up (
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT backed_up_only_row_check CHECK (only_row)
);


--
-- Name: TABLE backed_up; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.backed_up IS 'Stands alone: has a row once a backup has been made, from when the ledger matters.';


--
-- Name: channels; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.channels (
    id bigint NOT NULL,
    server_id bigint NOT NULL,
    parent_id bigint,
    kind text NOT NULL,
    name text NOT NULL,
    terms bigint[] NOT NULL,
    seen_live boolean NOT NULL
);


--
-- Name: TABLE channels; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.channels IS 'Stands alone: goes with its messages when the channel is deleted or unindexed.';


--
-- Name: cleanups; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cleanups (
    id bigint NOT NULL,
    derived_id bigint,
    kind text NOT NULL,
    reference jsonb NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: TABLE cleanups; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.cleanups IS 'Stands alone: ids only, and it must outlive its record to clean up after it.';


--
-- Name: cleanups_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.cleanups ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.cleanups_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: companion_cleared; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.companion_cleared (
    channel_id bigint NOT NULL,
    before bigint NOT NULL
);


--
-- Name: TABLE companion_cleared; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.companion_cleared IS 'Stands alone: ids only, kept so that a cleared summary is not made again.';


--
-- Name: companion_consents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.companion_consents (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    server_id bigint NOT NULL,
    given_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: companion_consents_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.companion_consents ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.companion_consents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: companion_notes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.companion_notes (
    id bigint NOT NULL,
    server_id bigint NOT NULL,
    about_id bigint NOT NULL,
    author_id bigint,
    text text NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: companion_notes_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.companion_notes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.companion_notes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: companion_shadows; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.companion_shadows (
    derived_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    message_id bigint NOT NULL,
    action text NOT NULL,
    text text NOT NULL,
    tokens integer NOT NULL,
    dollars double precision NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: companion_summaries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.companion_summaries (
    derived_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    consent_id bigint,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    points jsonb NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: corpus_choices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.corpus_choices (
    channel_id bigint NOT NULL,
    archived boolean NOT NULL,
    private_threads boolean NOT NULL,
    by_name boolean NOT NULL,
    chosen_by bigint,
    id bigint NOT NULL
);


--
-- Name: TABLE corpus_choices; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.corpus_choices IS 'Stands alone: a setting of the channel, which outlives whoever chose it.';


--
-- Name: corpus_choices_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.corpus_choices ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.corpus_choices_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: corpus_clearing; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.corpus_clearing (
    channel_id bigint NOT NULL
);


--
-- Name: TABLE corpus_clearing; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.corpus_clearing IS 'Stands alone: ids only, of unindexed channels whose deletion has yet to finish.';


--
-- Name: corpus_progress; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.corpus_progress (
    channel_id bigint NOT NULL,
    oldest bigint,
    lost boolean DEFAULT false NOT NULL
);


--
-- Name: TABLE corpus_progress; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.corpus_progress IS 'Stands alone: ids only, and it goes with its channel.';


--
-- Name: corpus_sizes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.corpus_sizes (
    channel_id bigint NOT NULL,
    messages bigint NOT NULL
);


--
-- Name: TABLE corpus_sizes; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.corpus_sizes IS 'Stands alone: counts only, kept by the triggers on messages.';


--
-- Name: corpus_unchecked; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.corpus_unchecked (
    channel_id bigint NOT NULL,
    server_id bigint NOT NULL
);


--
-- Name: TABLE corpus_unchecked; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.corpus_unchecked IS 'Stands alone: ids only, of imported channels for a running bot to reread.';


--
-- Name: decision_marks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.decision_marks (
    message_id bigint NOT NULL,
    person_id bigint NOT NULL,
    mark text NOT NULL,
    CONSTRAINT decision_marks_mark_check CHECK ((mark = ANY (ARRAY['recorded'::text, 'disputed'::text, 'struck'::text])))
);


--
-- Name: decision_proposals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.decision_proposals (
    message_id bigint NOT NULL,
    proposal_id bigint NOT NULL
);


--
-- Name: decisions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.decisions (
    id bigint NOT NULL,
    derived_id bigint NOT NULL,
    message_id bigint NOT NULL,
    by_hand boolean NOT NULL,
    topic text NOT NULL,
    outcome text NOT NULL,
    changes boolean NOT NULL,
    embedding bytea NOT NULL
);


--
-- Name: decisions_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.decisions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.decisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: deleted_channels; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deleted_channels (
    id bigint NOT NULL
);


--
-- Name: TABLE deleted_channels; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.deleted_channels IS 'Stands alone: ids only, kept so that nothing deleted comes back.';


--
-- Name: deleted_messages; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deleted_messages (
    id bigint NOT NULL
);


--
-- Name: TABLE deleted_messages; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.deleted_messages IS 'Stands alone: ids only, kept so that nothing deleted comes back.';


--
-- Name: derived; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.derived (
    id bigint NOT NULL,
    channel_ids bigint[] NOT NULL,
    owner_id bigint
);


--
-- Name: TABLE derived; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.derived IS 'Not in the ledger: it goes with its sources, or with a row that is.';


--
-- Name: derived_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.derived ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.derived_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: embedding_model; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.embedding_model (
    only_row boolean DEFAULT true NOT NULL,
    name text NOT NULL,
    CONSTRAINT embedding_model_only_row_check CHECK (only_row)
);


--
-- Name: TABLE embedding_model; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.embedding_model IS 'Stands alone: names the model that made the vectors.';


--
-- Name: erasures; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.erasures (
    account_id bigint NOT NULL,
    before bigint NOT NULL,
    opted_out boolean NOT NULL,
    finished boolean DEFAULT false NOT NULL
);


--
-- Name: TABLE erasures; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.erasures IS 'Stands alone: ids only, kept so that nothing erased comes back.';


--
-- Name: facts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.facts (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    kind text NOT NULL,
    value text NOT NULL
);


--
-- Name: facts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.facts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.facts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: floors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.floors (
    channel_id bigint NOT NULL,
    first_id bigint NOT NULL
);


--
-- Name: TABLE floors; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.floors IS 'Stands alone: ids only, kept so that nothing past its retention comes back.';


--
-- Name: fun_consents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.fun_consents (
    person_id bigint NOT NULL,
    server_id bigint NOT NULL
);


--
-- Name: given_wallets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.given_wallets (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    private boolean NOT NULL,
    request_id bigint NOT NULL,
    addresses text NOT NULL,
    given_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: given_wallets_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.given_wallets ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.given_wallets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: helpdesk_posts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.helpdesk_posts (
    id bigint NOT NULL,
    due_at timestamp with time zone DEFAULT now()
);


--
-- Name: helpdesk_solutions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.helpdesk_solutions (
    message_id bigint NOT NULL,
    post_id bigint NOT NULL
);


--
-- Name: ledger; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    change text NOT NULL,
    relation text NOT NULL,
    columns text[] NOT NULL,
    rows jsonb NOT NULL
);


--
-- Name: TABLE ledger; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.ledger IS 'Stands alone: ids only, and it must outlive what it names.';


--
-- Name: ledger_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.ledger ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: level_checks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.level_checks (
    server_id bigint NOT NULL,
    account_id bigint NOT NULL,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL
);


--
-- Name: level_rewards; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.level_rewards (
    role_id bigint NOT NULL,
    server_id bigint NOT NULL,
    kind text NOT NULL,
    threshold integer NOT NULL,
    set_by bigint,
    obstacle text,
    CONSTRAINT level_rewards_kind_check CHECK ((kind = ANY (ARRAY['level'::text, 'prestige'::text])))
);


--
-- Name: TABLE level_rewards; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.level_rewards IS 'Stands alone: a setting of the server, which is paused when its author is erased.';


--
-- Name: level_tiers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.level_tiers (
    server_id bigint NOT NULL,
    prestige integer NOT NULL,
    tier bigint NOT NULL,
    members integer NOT NULL
);


--
-- Name: TABLE level_tiers; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.level_tiers IS 'Stands alone: counts only, kept by the triggers on level_xp.';


--
-- Name: level_xp; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.level_xp (
    server_id bigint NOT NULL,
    account_id bigint NOT NULL,
    person_id bigint NOT NULL,
    xp bigint NOT NULL,
    prestige integer DEFAULT 0 NOT NULL,
    last_message bigint DEFAULT 0 NOT NULL,
    last_voice bigint DEFAULT 0 NOT NULL
);


--
-- Name: TABLE level_xp; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.level_xp IS 'Not in the ledger: it goes only with its person.';


--
-- Name: mcp_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mcp_keys (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    app_id text NOT NULL,
    app_name text NOT NULL,
    sealed text NOT NULL,
    ending text NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: mcp_keys_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.mcp_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mcp_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: mcp_secrets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mcp_secrets (
    id bigint NOT NULL,
    app_id text NOT NULL,
    sealed text NOT NULL
);


--
-- Name: TABLE mcp_secrets; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.mcp_secrets IS 'Stands alone: the operator''s credentials, which go with their app.';


--
-- Name: mcp_secrets_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.mcp_secrets ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mcp_secrets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: mcp_tokens; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mcp_tokens (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    digest bytea NOT NULL,
    ending text NOT NULL,
    locale text NOT NULL,
    issued_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    used_at timestamp with time zone
);


--
-- Name: mcp_tokens_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.mcp_tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mcp_tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: media_files; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.media_files (
    derived_id bigint NOT NULL,
    message_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    attachment_id bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    notes text[] NOT NULL,
    parts integer NOT NULL
);


--
-- Name: media_parts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.media_parts (
    derived_id bigint NOT NULL,
    number integer NOT NULL,
    channel_id bigint NOT NULL,
    message_id bigint NOT NULL,
    author_id bigint NOT NULL,
    spot text[] NOT NULL,
    text text NOT NULL,
    terms bigint[] NOT NULL
);


--
-- Name: media_queue; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.media_queue (
    message_id bigint NOT NULL,
    server_id bigint NOT NULL,
    slow boolean DEFAULT false NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone DEFAULT clock_timestamp(),
    rules bigint
);


--
-- Name: media_subjects; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.media_subjects (
    request_id bigint NOT NULL,
    message_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    attachment_id bigint DEFAULT 0 NOT NULL
);


--
-- Name: media_vectors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.media_vectors (
    derived_id bigint NOT NULL,
    number integer NOT NULL,
    channel_id bigint NOT NULL,
    message_id bigint NOT NULL,
    author_id bigint NOT NULL,
    signature bit(384) GENERATED ALWAYS AS (public.binary_quantize(embedding)) STORED,
    embedding public.halfvec(384)
);


--
-- Name: messages; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.messages (
    id bigint NOT NULL,
    channel_id bigint NOT NULL,
    server_id bigint NOT NULL,
    author_id bigint NOT NULL,
    sent_at timestamp with time zone NOT NULL,
    edited_at timestamp with time zone,
    fingerprint bigint NOT NULL,
    reply_to bigint,
    pinned boolean NOT NULL,
    forwarded boolean NOT NULL,
    author text NOT NULL,
    text text NOT NULL,
    terms bigint[] NOT NULL,
    mentions jsonb
);


--
-- Name: migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.migrations (
    file text NOT NULL,
    step integer NOT NULL
);


--
-- Name: TABLE migrations; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.migrations IS 'Stands alone: holds only step numbers.';


--
-- Name: names; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.names (
    server_id bigint NOT NULL,
    account_id bigint NOT NULL,
    name text NOT NULL,
    words text[] NOT NULL,
    person_id bigint NOT NULL
);


--
-- Name: TABLE names; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.names IS 'Not in the ledger: it goes only with its messages.';


--
-- Name: notebook_entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notebook_entries (
    id bigint NOT NULL,
    derived_id bigint NOT NULL,
    person_id bigint NOT NULL,
    kind text NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    terms bigint[] NOT NULL,
    state text DEFAULT 'active'::text NOT NULL,
    heard text,
    written_at timestamp with time zone DEFAULT now() NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT notebook_entries_heard_check CHECK ((heard = ANY (ARRAY['done'::text, 'maybe'::text, 'dropped'::text]))),
    CONSTRAINT notebook_entries_kind_check CHECK ((kind = ANY (ARRAY['profile'::text, 'note'::text, 'skill'::text, 'log'::text, 'task'::text]))),
    CONSTRAINT notebook_entries_state_check CHECK ((state = ANY (ARRAY['active'::text, 'completed'::text, 'dismissed'::text])))
);


--
-- Name: notebook_entries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.notebook_entries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.notebook_entries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: options; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.options (
    server_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    name text NOT NULL,
    value jsonb NOT NULL
);


--
-- Name: TABLE options; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.options IS 'Stands alone: settings of a server, which outlive whoever chose them.';


--
-- Name: people; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.people (
    id bigint NOT NULL
);


--
-- Name: people_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.people ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.people_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: postings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.postings (
    term bigint NOT NULL,
    message_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    length smallint NOT NULL
)
WITH (autovacuum_vacuum_insert_scale_factor='0.02');


--
-- Name: TABLE postings; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.postings IS 'Stands alone: goes with its message by trigger, as a foreign key would slow imports.';


--
-- Name: reading; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reading (
    only_row boolean DEFAULT true NOT NULL,
    first_id bigint NOT NULL,
    CONSTRAINT reading_only_row_check CHECK (only_row)
);


--
-- Name: TABLE reading; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.reading IS 'Stands alone: the id from which messages are queued for the extraction model, if any.';


--
-- Name: sandbox_files; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sandbox_files (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    derived_id bigint,
    path text NOT NULL,
    content bytea NOT NULL,
    digest bytea GENERATED ALWAYS AS (sha256(content)) STORED NOT NULL,
    sheet_names text[] NOT NULL,
    sheets bytea[] NOT NULL,
    weight bigint NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.sandbox_files ALTER COLUMN content SET STORAGE EXTERNAL;


--
-- Name: sandbox_files_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.sandbox_files ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sandbox_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sandbox_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sandbox_links (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    account_id bigint NOT NULL,
    digest bytea NOT NULL,
    folder text NOT NULL,
    locale text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: sandbox_links_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.sandbox_links ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.sandbox_links_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: schedules; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schedules (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    server_id bigint,
    channel_id bigint,
    is_reminder boolean NOT NULL,
    text text NOT NULL,
    sealed boolean NOT NULL,
    locale text NOT NULL,
    rule jsonb NOT NULL,
    zone text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone,
    ran_at timestamp with time zone,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    paused text,
    noted boolean DEFAULT false NOT NULL
);


--
-- Name: schedules_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.schedules ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.schedules_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sources; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sources (
    derived_id bigint NOT NULL,
    message_id bigint,
    source_id bigint,
    CONSTRAINT sources_check CHECK ((num_nonnulls(message_id, source_id) = 1))
);


--
-- Name: spending; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.spending (
    resource text NOT NULL,
    server_id bigint NOT NULL,
    account_id bigint NOT NULL,
    month date NOT NULL,
    used double precision NOT NULL
);


--
-- Name: TABLE spending; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.spending IS 'Stands alone: this month''s totals, which an erasure must not reset.';


--
-- Name: suggestion_offers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.suggestion_offers (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    request_id bigint NOT NULL,
    text text NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: suggestion_offers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.suggestion_offers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.suggestion_offers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: suggestions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.suggestions (
    id bigint NOT NULL,
    person_id bigint NOT NULL,
    server_id bigint NOT NULL,
    text text NOT NULL,
    fingerprint bigint NOT NULL,
    status text DEFAULT 'new'::text NOT NULL,
    notify boolean NOT NULL,
    locale text NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: suggestions_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.suggestions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.suggestions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: summaries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.summaries (
    derived_id bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    points jsonb NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: telegram_codes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.telegram_codes (
    person_id bigint NOT NULL,
    hash bytea NOT NULL,
    name text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: telegram_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.telegram_links (
    telegram_id bigint NOT NULL,
    person_id bigint NOT NULL,
    is_latest boolean DEFAULT true NOT NULL
);


--
-- Name: telegram_users; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.telegram_users (
    id bigint NOT NULL,
    tier text DEFAULT 'free'::text NOT NULL,
    suspended boolean DEFAULT false NOT NULL
);


--
-- Name: TABLE telegram_users; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.telegram_users IS 'Stands alone: ids only. It is the operator''s list, which an erasure must not undo.';


--
-- Name: trace_notices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trace_notices (
    person_id bigint NOT NULL
);


--
-- Name: TABLE trace_notices; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.trace_notices IS 'Not in the ledger: it goes only with its person.';


--
-- Name: traces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.traces (
    derived_id bigint NOT NULL,
    person_id bigint NOT NULL,
    request_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: turn_answers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.turn_answers (
    derived_id bigint NOT NULL,
    turn bigint NOT NULL,
    text text NOT NULL
);


--
-- Name: turn_summaries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.turn_summaries (
    derived_id bigint NOT NULL,
    last_turn bigint NOT NULL,
    text text NOT NULL,
    announced boolean DEFAULT true NOT NULL,
    has_answers boolean DEFAULT true NOT NULL
);


--
-- Name: turns; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.turns (
    derived_id bigint NOT NULL,
    person_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    private boolean NOT NULL,
    request_id bigint NOT NULL,
    question text NOT NULL,
    subject text NOT NULL,
    answer text NOT NULL,
    closed boolean DEFAULT false NOT NULL,
    asked_at timestamp with time zone DEFAULT now() NOT NULL,
    ends boolean DEFAULT false NOT NULL
);


--
-- Name: unembedded; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.unembedded (
    message_id bigint NOT NULL
);


--
-- Name: TABLE unembedded; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.unembedded IS 'Stands alone: ids only, and it goes with its message by trigger.';


--
-- Name: unread; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.unread (
    message_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL
);


--
-- Name: usage; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage (
    at timestamp with time zone DEFAULT now() NOT NULL,
    server_id bigint NOT NULL,
    person_id bigint,
    feature text NOT NULL,
    model text DEFAULT ''::text NOT NULL,
    tool text DEFAULT ''::text NOT NULL,
    tokens_in integer DEFAULT 0 NOT NULL,
    tokens_out integer DEFAULT 0 NOT NULL,
    dollars double precision DEFAULT 0 NOT NULL
);


--
-- Name: TABLE usage; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.usage IS 'Stands alone: numbers only, which lose their person at an erasure.';


--
-- Name: vectors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.vectors (
    message_id bigint NOT NULL,
    channel_id bigint NOT NULL,
    author_id bigint NOT NULL,
    signature bit(768) NOT NULL,
    embedding public.halfvec NOT NULL
)
WITH (autovacuum_vacuum_insert_scale_factor='0.02');


--
-- Name: verdicts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.verdicts (
    answer_id bigint NOT NULL,
    person_id bigint NOT NULL,
    verdict text NOT NULL,
    CONSTRAINT verdicts_verdict_check CHECK ((verdict = ANY (ARRAY['wrong'::text, 'outdated'::text])))
);


--
-- Name: TABLE verdicts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.verdicts IS 'Not in the ledger: it goes only with its answer or its person.';


--
-- Data for Name: account_consents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.account_consents OVERRIDING SYSTEM VALUE VALUES
	(1, 5, '\xdd4318745233f935a65c92d49095fa74c9b07fb8e448ee156e3856995d5d9158', '2027-01-04 19:25:24.885029+00');


--
-- Data for Name: account_links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.account_links OVERRIDING SYSTEM VALUE VALUES
	(1, 5, '\xdd4318745233f935a65c92d49095fa74c9b07fb8e448ee156e3856995d5d9158', 'gAAAAABrO_IkNil2UzqWyaBnSu0mc_KzgQjuvyFFh4pazXhIGrucuxlZ5lEXstIyzAjbzqGd_hQyeQeYIlUEIgUo-RbybuiZVA==', '2027-01-04 19:25:24.940802+00');


--
-- Data for Name: account_offers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.account_offers OVERRIDING SYSTEM VALUE VALUES
	(2, 4, 'gAAAAABrO_IkqK1rNdJUz3YLHJqpbtYPKVYzXbs5RQk_wAF179qwfXNQJCeeuHhV8KL804_y8CLBKlmXqYe0rMydaVWKDM5TcOUYXNGOIFzUXVAt_wFjOyqBAhgBi4Mz8d_bkqJbBR_W', '2027-01-04 19:40:24.95444+00');


--
-- Data for Name: account_requests; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.account_requests OVERRIDING SYSTEM VALUE VALUES
	(1, 1589726369682554886, '2027-01-04 19:25:24.878855+00');


--
-- Data for Name: account_sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: accounts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.accounts VALUES
	('discord', 1589726369657389056, 1, true),
	('discord', 1589726369682554881, 2, false),
	('discord', 1589726369682554885, 4, false),
	('discord', 1589726369682554886, 5, false);


--
-- Data for Name: alert_notices; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: alerts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alerts OVERRIDING SYSTEM VALUE VALUES
	(1, 4, NULL, 'gAAAAABrO_IkjdXH4lV0y8bUcfA8_q49SNH_29lXwrt1JARat1eUD6-5RyPhKE07_FWlDDmldzmkJouAwS09wg9lPcL209-FvTYctLLYOwc16LxELY1M7lwdxo-uoco2ZLBRb2WvMS-q', 'en', false, false, false, NULL, false, '2027-01-04 19:25:24.708254+00');


--
-- Data for Name: answered; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.answered VALUES
	(1589726447512059983),
	(1589726460824780884),
	(1589726464519962749),
	(1589726464311837659),
	(1589726468270775637),
	(1589726465551761548),
	(1589726478717681806);


--
-- Data for Name: answers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.answers OVERRIDING SYSTEM VALUE VALUES
	(1, 5, 1589726447512059983, true, 1589726369682554887, '{1589726441275129909,1589726441275129910,1589726441275129911,1589726441275129912,1589726441275129913,1589726441275129916,1589726441275129918,1589726369963573264,1589726369963573262}', false, '2027-01-04 19:25:20.956238+00'),
	(2, 5, 1589726460824780884, true, NULL, '{1589726369963573264,1589726369963573262,1589726441275129910,1589726441275129909,1589726441275129913,1589726441275129911,1589726441275129912,1589726441275129916,1589726441275129918}', false, '2027-01-04 19:25:24.131335+00'),
	(3, 5, 1589726461613310039, false, NULL, '{1589726441275129913,1589726441275129910,1589726441275129909,1589726441275129918,1589726441275129916,1589726441275129911,1589726441275129912,1589726369963573264,1589726369963573262}', false, '2027-01-04 19:25:24.445991+00'),
	(4, 2, 1589726465551761548, true, NULL, '{1589726441275129914,1589726441275129913,1589726441275129916,1589726441275129911,1589726441275129912,1589726441275129918,1589726441275129910,1589726369963573264,1589726369963573262,1589726441275129909}', false, '2027-01-04 19:25:25.224103+00'),
	(5, 4, 1589726478717681806, true, NULL, '{1589726441275129912,1589726441275129909,1589726441275129916,1589726441275129911,1589726441275129910,1589726441275129913,1589726369963573264,1589726369963573262,1589726441275129914,1589726441275129918}', false, '2027-01-04 19:25:28.379038+00');


--
-- Data for Name: approvals; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: ask_closings; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.ask_closings VALUES
	(1589726441275129912, 5);


--
-- Data for Name: ask_notices; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.ask_notices VALUES
	(1589726441275129911, 5);


--
-- Data for Name: ask_subscribers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.ask_subscribers VALUES
	(5, 1589726440880865280, 'en');


--
-- Data for Name: asks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.asks VALUES
	(2, 1589726441275129911, 4, 5, 'Bob', 'Send the report', NULL),
	(2, 1589726441275129912, 4, 5, 'Bob', 'Book a room', NULL);


--
-- Data for Name: audit; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-04 19:25:10.445122+00', 1589726369682554882, 0, 2, 'companion', 'true'),
	(2, '2027-01-04 19:25:10.465438+00', 1589726369682554882, 0, 2, 'levels', 'true'),
	(3, '2027-01-04 19:25:10.487158+00', 1589726369682554882, 0, 2, 'fun', 'true'),
	(4, '2027-01-04 19:25:10.509006+00', 1589726369682554882, 0, 2, 'helpdesk', 'true'),
	(5, '2027-01-04 19:25:10.53051+00', 1589726369682554882, 0, 2, 'prompt', '"Be brief"'),
	(6, '2027-01-04 19:25:10.558056+00', 1589726369682554882, 1589726369963573261, 2, 'retention_days', '30'),
	(7, '2027-01-04 19:25:19.208649+00', 1589726369682554882, 0, 2, 'trusted_roles', '[1589726369682554884]'),
	(8, '2027-01-04 19:25:19.236171+00', 1589726369682554882, 1589726441006694444, 2, 'index', 'null'),
	(9, '2027-01-04 19:25:19.250902+00', 1589726369682554882, 0, 2, 'level_reward', '{"role": "1589726441098969136", "level": 1}'),
	(10, '2027-01-04 19:25:19.266144+00', 1589726369682554882, 0, 2, 'level_set', '300'),
	(11, '2027-01-04 19:25:24.797032+00', 0, 0, 2, 'mcp_apps', '[{"id": "fad4241eb9377e27db6727d1", "url": "http://127.0.0.1:33519/mcp", "name": "bank", "scope": "", "tools": [], "issuer": "", "audience": "", "client_id": "", "key_prefix": "cwk_", "sealed_url": "", "personal_tools": "my_"}]'),
	(12, '2027-01-04 19:25:24.825099+00', 0, 0, 2, 'mcp_secret', '"bank"');


--
-- Data for Name: backed_up; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.backed_up VALUES
	(true);


--
-- Data for Name: channels; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.channels VALUES
	(1589726369682554887, 1589726369682554882, NULL, 'text', 'general', '{}', true),
	(1589726369682554888, 1589726369682554882, NULL, 'text', 'staff-room', '{}', true),
	(1589726369963573258, 1589726369682554882, NULL, 'forum', 'help', '{}', true),
	(1589726369963573261, 1589726369682554882, NULL, 'text', 'aging', '{}', true),
	(1589726369963573262, 1589726369682554882, 1589726369963573258, 'thread', 'Password reset', '{-6694911967891414283,-6589515057713431691}', true),
	(1589726441006694444, 1589726369682554882, NULL, 'text', 'chosen', '{}', true);


--
-- Data for Name: cleanups; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cleanups OVERRIDING SYSTEM VALUE VALUES
	(1, 2, 'stretch', '{"messages": [1589726441275129909, 1589726441275129910, 1589726441275129911, 1589726441275129912, 1589726441275129913, 1589726441275129916, 1589726441275129918]}', 0, '2027-01-04 19:25:20.446991+00'),
	(2, 3, 'companion_summary:1589726369682554882', '{"last": 1589726441275129918, "first": 1589726441275129909, "subject": {"server_id": 1589726369682554882, "account_id": 0, "channel_id": 1589726369682554887, "consent_id": 0}}', 0, '2027-01-04 19:25:20.627702+00'),
	(4, 8, 'trace', '{"at": 1799090720.9663994, "trace": "9d7196cbb03d011d47668ed0c73dc6f7"}', 0, '2027-01-04 19:25:20.963625+00'),
	(5, 9, 'discord_post', '{"locale": "en", "channel": 1589726369682554887, "messages": [1589726448191537232]}', 0, '2027-01-04 19:25:20.970584+00'),
	(6, 10, 'discord_post', '{"locale": "en", "channel": 1589726440876671015, "messages": [1589726448891986001]}', 0, '2027-01-04 19:25:21.105946+00'),
	(8, 14, 'trace', '{"at": 1799090724.1603277, "trace": "5a2095fa9ea3ccc8f6ade1418454ae1c"}', 0, '2027-01-04 19:25:24.153069+00'),
	(9, 15, 'discord_post', '{"locale": "en", "channel": 1589726440876671015, "messages": [1589726461554589781]}', 0, '2027-01-04 19:25:24.165069+00'),
	(11, 18, 'discord_post', '{"locale": "en", "channel": 1589726440876671015, "messages": [1589726461617504344]}', 0, '2027-01-04 19:25:24.494961+00'),
	(13, 23, 'trace', '{"at": 1799090725.2351878, "trace": "0899101dab78b905079cf4823fbce229"}', 0, '2027-01-04 19:25:25.232633+00'),
	(14, 24, 'discord_post', '{"locale": "en", "channel": 1589726441275129919, "messages": [1589726466101215373]}', 0, '2027-01-04 19:25:25.238996+00'),
	(16, 28, 'discord_post', '{"locale": "en", "channel": 1589726462867406937, "messages": [1589726479363604623]}', 0, '2027-01-04 19:25:28.395137+00');


--
-- Data for Name: companion_cleared; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: companion_consents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.companion_consents OVERRIDING SYSTEM VALUE VALUES
	(1, 4, 1589726369682554882, '2027-01-04 19:25:20.64692+00');


--
-- Data for Name: companion_notes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.companion_notes OVERRIDING SYSTEM VALUE VALUES
	(1, 1589726369682554882, 5, 2, 'Helpful with newcomers', '2027-01-04 19:25:20.660235+00');


--
-- Data for Name: companion_shadows; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: companion_summaries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.companion_summaries VALUES
	(3, 1589726369682554887, NULL, 1589726441275129909, 1589726441275129918, '[{"text": "The launch date was settled", "message": 1589726441275129910}]', '2027-01-04 19:25:20.627702+00');


--
-- Data for Name: corpus_choices; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.corpus_choices OVERRIDING SYSTEM VALUE VALUES
	(1589726441006694444, true, false, true, 2, 1);


--
-- Data for Name: corpus_clearing; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: corpus_progress; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.corpus_progress VALUES
	(1589726369963573258, NULL, false),
	(1589726369682554888, 0, false),
	(1589726369682554887, 0, false),
	(1589726369963573262, 0, false),
	(1589726369963573261, 0, false),
	(1589726441006694444, 0, false);


--
-- Data for Name: corpus_sizes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.corpus_sizes VALUES
	(1589726369963573262, 2),
	(1589726369682554888, 1),
	(1589726369682554887, 7);


--
-- Data for Name: corpus_unchecked; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: decision_marks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.decision_marks VALUES
	(1589726441275129910, 2, 'recorded');


--
-- Data for Name: decision_proposals; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: decisions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.decisions OVERRIDING SYSTEM VALUE VALUES
	(1, 2, 1589726441275129910, false, 'launch date', '14 March, at the aquarium', false, '\xd7a4ac182a112da1ff9ba72008abcd288327512bd898afa98da8f7a08b24b32462a8e9af7d2ca7abe41f45a4692544215b2b06ac132ebea0a2a173215fa915a88b2dea1fd4286d2440252aa8ee1654a8a92b44a8911ef42b35a7512d2aa11d2921a936295a2222ab67a640b0d326a82dda297920ca296c2adbad02a829ac42a897a0b5a24eaaacac9c2711a806abeb28092dce23daac2a24222d982c89274c1f1da6f4ac4924d28dce18e7a8ce2b549dc4a3659bf0aa37a9dea4b7a891a19a132d2cb826c0238e32ab24c49819ab861db6ac4ba42aa7e21d1aa673ad8b970da8132804ad281eb22c48a2272a3b2818ab462949a9042647ae01b0b8aa612f6e9983224caa04ad9c20562411a23d2b55a634a7db26372289ab22ab58a8fca319ac282b92a014936925632364ad4eac2c208e2cc51ff6a86427b2a372a8ab2d6811a5a0671e8b2b2cad282ab7ab302cb9a95925fa2d681d98aa4ba783a61c25881e0c3180992aaaeea31329792828979aa6a5a67ba8e5a489a27c2a39a0d2aad2a810abcb262b2d6ca3c32a032cf430149eaba9a5ab4920db2be22e412945a313276b2f8cab16a5751ffa244da7041db62d22ac7ba9b9adeb2bfd24b42b4920f29c5832fb263ea99e99e12af52bc7263e30b1a107148f25779854289124c1acf91d122df322d8286f2c2ea107aa1db0c7a95d29b4ac1428e82afaacde235ea56fa641282ca1efacde2f2a2b4aacd2242422ef2b031befa75526caa965265429b62c11a7042dd69e3411c828a5226f978c2982a94a9de3a4d82b4f1e1ea4412668ad0ea996aa62a2021c3c1c33a73120802127a918a652af31acf19f30a8aa293bac6c1987187aace523c1a18f2a4b2530a4ea2731a5f824d3a5442b5e208eb085aa8f2bd32a00295126e52ead2886a974953ba1d0a6c3aabe9e692986ac2325e32610250d2c9e1d42ae42a0202b401f40a6a1175dac7125b32ca3297b26bfa4dfa7ac274aab6aa7b22221b026a0031d27ac0c2ba52c4128ff1e92af11253eadeea8b0a5ffacf2abba24b4207ba9e72d622c40a6d2a40124c19b739c892452a9159e'),
	(2, 4, 1589726441275129910, true, '', 'Agreed: we launch on 14 March, at the aquarium', false, '\x632842a50f2b4aa9a7a86ca9caadc9905f24ce28d81c4da48cac37234e2b75aa942164b0b42ca320f428e99eeda58ca4a29ee490b5aa07a4952ac8a70aa942ace92cb6a4c52a192a0e1b5baaedabf2280d27849f212ce32e55220d2c0aa8442acaae202c0ea8b4ac73aa20b0ab24f42a572935a84d2952a4792be81c13ad762b6fa418ac63a9b2a7bd2cfb970f2923225d2de79515a8d529412cbb976ea0caa42faa4fac1f240ea76a29f39966a48429f6a805a423ad55aa49a619a49220ba2b4ca233a5232c682d7e299b1c5dadd9ac33a48fa947254d207c268f99b7abc8a7e3291e0bd5ac9f2b4aad9621781b12ad68240baa471bc1ae54a98f241d2dd99ded9aacac6d2105aaad205013ea2d82a59ea474252b23a8a2911b73255aaa27ad7a2f7312a028ea2a2a255da5e39e8c1a8f2b6fa86baec8219a28d928582cc79d7ba8c224422475ae24a04eaab026eeac71265e30e2a899ac4d293b2c4dabbe1cd532b91de728dfa627236da0932c44a52a20d826cda4572454230324edab0d9fa029402cba24d8a6f02889aaff27e82573ac49a8322ba42c502c1ea89a2d9f268d1f832b099c582c80abada7011fce2e7fa5542546accf2482a18e2c482116ae092875a0869fc9a48d282729b127462db02bc1a723aa0fa0d328cea3fca77724bc28d4255829042ba92a3aa781a44428a49c042b8c2e4da8eaaaafa86318e1a3bba911251ca9df2d782a49ac6ea7bda4592b33acc3ac332790a845236d2b0b2bb5a9eba05a9d83a28f29bfa6632928305725bda56d2c4e29592b09a506ace3ac16a40aa66d2bb42957aa05143b1c092a6da486a5a42723a7111deaa7f2233facae111a2947a6f224682fde26452909abcb26c0aad81d89a320291ca956a8d3aec026a228019bd099c72e762b04a6eda2202752a742ac9629b2242dac4d2872276324c30f8aa73bb09ba83f28f728a9abd2a9ceac8f2e552c2b2e691ffbab0fadd8a6d8abd5a8a8ac49afbc1ade243daf1c26b62f99280c2c10aa0e2c7faeb6a04da16bad23ad40a3c5a9d1ab002d5b2ca7a973a6e2a16c28f52a61a303adf626');


--
-- Data for Name: deleted_channels; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deleted_channels VALUES
	(1589726369963573260);


--
-- Data for Name: deleted_messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deleted_messages VALUES
	(1589726441275129917);


--
-- Data for Name: derived; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.derived OVERRIDING SYSTEM VALUE VALUES
	(1, '{1589726369682554887}', NULL),
	(2, '{1589726369682554887}', NULL),
	(3, '{1589726369682554887}', NULL),
	(4, '{1589726369682554887}', NULL),
	(5, '{1589726369682554887,1589726369963573262}', NULL),
	(7, '{1589726369682554887,1589726369963573262}', NULL),
	(8, '{1589726369682554887,1589726369963573262}', NULL),
	(9, '{1589726369682554887,1589726369963573262}', NULL),
	(10, '{1589726369682554887}', NULL),
	(12, '{1589726369682554887,1589726369963573262}', 5),
	(13, '{1589726369682554887,1589726369963573262}', 5),
	(14, '{1589726369682554887,1589726369963573262}', NULL),
	(15, '{1589726369682554887,1589726369963573262}', NULL),
	(17, '{1589726369682554887,1589726369963573262}', 5),
	(18, '{1589726369682554887,1589726369963573262}', NULL),
	(19, '{}', 4),
	(20, '{}', 4),
	(22, '{1589726369682554887,1589726369682554888,1589726369963573262}', 2),
	(23, '{1589726369682554887,1589726369682554888,1589726369963573262}', NULL),
	(24, '{1589726369682554887,1589726369682554888,1589726369963573262}', NULL),
	(26, '{1589726369682554887,1589726369682554888,1589726369963573262}', 4),
	(27, '{1589726369682554887,1589726369682554888,1589726369963573262}', 4),
	(28, '{1589726369682554887,1589726369682554888,1589726369963573262}', NULL);


--
-- Data for Name: embedding_model; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.embedding_model VALUES
	(true, 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2');


--
-- Data for Name: erasures; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.erasures VALUES
	(1589726369963573257, 1589726403975184408, true, true);


--
-- Data for Name: facts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.facts OVERRIDING SYSTEM VALUE VALUES
	(1, 4, 'preferred_name', 'Nita'),
	(2, 4, 'email', 'gAAAAABrO_IkRl4Rn7Kynt1IcM9C6XNLH_9JzKeoSUfBTks9rSgimYm11UHa5Czb5wJS0igLvpjUeUPJZJtxTmu1McE8bnHXEa1fTgSq23nDAPFKHOnVnsI='),
	(3, 4, 'time_zone', 'Europe/Lisbon');


--
-- Data for Name: floors; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.floors VALUES
	(1589726369963573261, 1578848432947200000);


--
-- Data for Name: fun_consents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.fun_consents VALUES
	(4, 1589726369682554882);


--
-- Data for Name: given_wallets; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: helpdesk_posts; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: helpdesk_solutions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.helpdesk_solutions VALUES
	(1589726369963573264, 1589726369963573262);


--
-- Data for Name: level_checks; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: level_rewards; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.level_rewards VALUES
	(1589726441098969136, 1589726369682554882, 'level', 1, 2, NULL);


--
-- Data for Name: level_tiers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.level_tiers VALUES
	(1589726369682554882, 0, 17, 1),
	(1589726369682554882, 0, 4, 1);


--
-- Data for Name: level_xp; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.level_xp VALUES
	(1589726369682554882, 1589726369682554886, 5, 20, 0, 1589726441275129909, 0),
	(1589726369682554882, 1589726369682554885, 4, 320, 0, 1589726441275129910, 0);


--
-- Data for Name: mcp_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mcp_keys OVERRIDING SYSTEM VALUE VALUES
	(1, 4, 'fad4241eb9377e27db6727d1', 'bank', 'gAAAAABrO_IkoMEAJxoBYSgUa0FiWmCpekKXVfQS-s0v0Au3kiBSTcFMtQXWttKVCSRtewkw-uqmabJbPi3s8O2VPWiYKaFkLHb9v4I8U-6NRztbwIDDnKgHrnQmZQgnnCgAMkkKkicHHU4B7-J3TIbh-rEUj8ywng==', 'wxyz', '2027-01-04 19:25:24.840278+00');


--
-- Data for Name: mcp_secrets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mcp_secrets OVERRIDING SYSTEM VALUE VALUES
	(1, 'fad4241eb9377e27db6727d1', 'gAAAAABrO_IkBzh_dAoR0SpvwOtvkwBIyimIbUvaunKMsRscvl31qz_IN4-wtCYgiH5mWHGmDiEARQ1HBnItPowpP_EGuXOEUZ5cCGq4Apfc6JX4puEsDK0=');


--
-- Data for Name: mcp_tokens; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mcp_tokens OVERRIDING SYSTEM VALUE VALUES
	(1, 4, '\xa695dd2b79f7a2f8258d05e6d7855d7f4cf5b15047fa3fc68e715d7857d306d1', 'cbb9', 'en', '2027-01-04 19:25:24.760521+00', '2027-04-04 19:25:24.760521+00', NULL);


--
-- Data for Name: media_files; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.media_files VALUES
	(1, 1589726441275129916, 1589726369682554887, 1589726441275129915, 'handbook.txt', 'text', '{}', 1);


--
-- Data for Name: media_parts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.media_parts VALUES
	(1, 0, 1589726369682554887, 1589726441275129916, 1589726369682554885, '{lines,1,""}', 'Visitors sign in at the lighthouse desk.', '{6304829964813141318,3441532373910546824,-919699165080369861,-8197107278063739396,-4673792911696293418,1835952854337938428,-9187095133092353054}');


--
-- Data for Name: media_queue; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: media_subjects; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: media_vectors; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.media_vectors VALUES
	(1, 0, 1589726369682554887, 1589726441275129916, 1589726369682554885, DEFAULT, '[0.03918457,0.05041504,-0.024276733,0.021347046,-0.012084961,-0.030578613,-0.009849548,0.015098572,0.060791016,0.0647583,0.0063552856,0.019729614,0.07043457,-0.0036830902,0.024032593,-0.00038957596,-0.07110596,-0.0096206665,0.10827637,0.024993896,0.0013618469,-0.08526611,-0.026062012,0.029571533,0.044708252,0.03277588,-0.015914917,0.018249512,-0.027236938,0.039367676,-0.07043457,-0.013748169,-0.085876465,0.052459717,0.055786133,0.062408447,0.022109985,-0.018981934,0.019058228,0.028030396,-0.026657104,-0.050445557,0.0042648315,0.020477295,-0.004917145,-0.03778076,-0.032684326,0.03451538,-0.038024902,-0.014404297,-0.004173279,-0.06451416,-0.059570312,0.030288696,0.0015125275,0.064208984,0.008636475,-0.008300781,0.044158936,0.003929138,0.044921875,-0.07421875,-0.0748291,0.0035552979,-0.042388916,0.08843994,-0.054992676,-0.049865723,-0.035858154,-0.07080078,-0.016723633,-0.068115234,-0.028503418,-0.015312195,0.06323242,-0.076416016,-0.14538574,0.03213501,-0.057434082,0.020126343,0.052124023,-0.019256592,-0.077697754,0.03842163,0.046325684,0.079711914,0.0491333,-0.0206604,0.0062828064,-0.0075912476,0.00881958,-0.03366089,-0.08239746,0.015777588,0.02130127,-0.064331055,0.044647217,0.06921387,0.0025024414,0.0871582,-0.004295349,0.031585693,-0.014877319,-0.04486084,-0.027404785,-0.032409668,0.0435791,0.04827881,0.00687027,0.0068626404,0.018310547,0.021072388,-0.053466797,-0.021438599,-0.014129639,-0.01109314,-0.053771973,0.0041503906,0.028060913,0.035217285,0.0029735565,0.074645996,-0.0071487427,-0.053985596,-0.024169922,-0.026153564,0.029342651,0.044281006,-0.027526855,0.11883545,0.03591919,0.027511597,0.037261963,0.018737793,-0.115600586,-0.003967285,-0.026977539,-0.04660034,0.012313843,0.011756897,0.037750244,0.08685303,-0.027511597,0.019699097,0.105407715,-0.019729614,-0.12084961,0.017425537,0.00409317,-0.058410645,0.11932373,0.04486084,0.018707275,0.062164307,-0.04067993,0.054870605,0.02432251,0.013893127,0.060150146,-0.05819702,0.088012695,0.035186768,-0.00422287,-0.0074768066,0.07611084,-0.11798096,0.03643799,-0.021835327,-0.039276123,0.07299805,-0.006801605,-0.008155823,-0.0046424866,0.11053467,0.06402588,-0.0073013306,0.11236572,0.046875,-0.08874512,-0.058410645,-0.12866211,0.034423828,0.0024433136,-0.024353027,0.026901245,-0.073791504,0.0065841675,-0.012054443,0.037628174,0.024383545,-0.06262207,-0.047424316,0.013595581,-0.054138184,-0.01928711,-0.018188477,0.026855469,-0.0871582,0.0058670044,-0.00793457,-0.0847168,0.022460938,-0.039764404,0.027435303,0.0703125,0.054656982,0.08428955,0.025299072,0.052734375,-0.014274597,0.025894165,-0.032104492,0.0105896,0.06616211,0.02859497,-0.014144897,-0.1854248,0.0112838745,-0.019119263,0.086364746,0.056152344,-0.0009975433,-0.08557129,-0.066345215,-0.036590576,-0.05392456,0.0033016205,-0.1027832,0.03869629,0.038085938,0.070251465,-0.029449463,0.027359009,-0.008155823,-0.046417236,0.01663208,0.03149414,-0.065979004,-0.05102539,-0.06762695,0.054840088,0.0020198822,-0.06225586,0.07727051,0.037200928,-0.015975952,-0.06365967,-0.011314392,0.03643799,0.018829346,0.07208252,-0.13000488,-0.0095825195,-0.017303467,-0.05026245,-0.013038635,-0.010353088,0.046691895,-0.016052246,0.036010742,0.014434814,-0.04373169,-0.04360962,0.011955261,0.04663086,0.034088135,-0.019454956,-0.03564453,-0.056121826,-0.014633179,-0.03881836,-0.020599365,-0.0019054413,-0.04321289,0.024429321,-0.08496094,0.10644531,-0.0524292,-0.027023315,0.06738281,-0.06036377,0.00052690506,0.10235596,-0.0076065063,0.025161743,-0.046447754,0.010398865,0.055114746,0.0154418945,-0.047088623,0.053649902,0.09436035,-0.015731812,0.06060791,0.043304443,-0.039520264,0.00548172,-0.058410645,0.009643555,-0.040161133,-0.011421204,0.007572174,-0.002588272,-0.12164307,0.013122559,0.06222534,0.015075684,-0.00289917,0.019714355,-0.06347656,0.091430664,-0.026351929,0.02986145,0.020751953,-0.03945923,0.010513306,0.029342651,-0.04876709,0.017745972,-0.08709717,-0.042633057,0.037597656,-0.018936157,-0.02999878,-0.011627197,-0.06756592,-0.0039787292,0.039215088,-0.033843994,-0.057281494,-0.07446289,-0.0013971329,-0.0132751465,-0.032836914,0.059387207,-0.0009021759,-0.014144897,-0.029144287,0.0236969,0.011810303,0.050750732,0.05480957,0.00066518784,-0.07116699,0.02204895,0.077819824,0.014801025,0.12158203,0.060791016,-0.064575195,-0.059387207,0.006996155,0.03265381,-0.008605957,0.0357666,0.03778076,-0.101745605,-0.013069153,0.024902344,0.0011034012,0.07543945,-0.008888245,0.0053634644,0.030639648,0.013000488,0.05444336,0.09197998,0.00374794,-0.018203735,0.08270264,-0.076171875,-0.084350586,0.054595947,-0.068847656,-0.036346436,-0.027755737,0.06402588,-0.047698975,0.06774902,0.004070282,0.04763794,0.07922363,-0.18518066,0.044158936]');


--
-- Data for Name: messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.messages VALUES
	(1589726369963573262, 1589726369963573262, 1589726369682554882, 1589726369682554886, '2027-01-04 19:25:02.287355+00', NULL, -9080764787375124143, NULL, false, false, 'Bob', 'How can I reset a forgotten password?', '{-6589515057713431691,680337861126587813,-6694911967891414283}', NULL),
	(1589726369963573264, 1589726369963573262, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:02.287386+00', NULL, -4925724358054755799, NULL, false, false, 'Ana', 'Use the link under the login form.', '{-4944168021259175038,-5861384099858433555,2481952650117661966,5590762756885728914,-2474295725443081472}', NULL),
	(1589726441057026095, 1589726441006694444, 1589726369682554882, 1589726369657389056, '2027-01-04 19:25:19.23775+00', NULL, -1970711489451281740, NULL, false, false, 'Earshot', '', '{}', NULL),
	(1589726441275129909, 1589726369682554887, 1589726369682554882, 1589726369682554886, '2027-01-04 19:25:19.28923+00', NULL, -3914951440256800013, NULL, false, false, 'Bob', 'Shall we launch on 14 March?', '{5841359775533910823,-8253854413155023239,4122711184448175354,4827544754538467044}', NULL),
	(1589726441275129910, 1589726369682554887, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:19.289319+00', NULL, -8042876917985490272, NULL, false, false, 'Ana', 'Agreed: we launch on 14 March, at the aquarium', '{5841359775533910823,655527788025610421,-8253854413155023239,4122711184448175354,1377365278877730620}', NULL),
	(1589726441275129911, 1589726369682554887, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:19.289359+00', NULL, -4642986675442721659, NULL, false, false, 'Ana', '@Bob please send the report', '{9217313419740873895,4672414078856977936,-8212724483711845009,8427126794534429842}', '{"1589726369682554886": "Bob"}'),
	(1589726441275129912, 1589726369682554887, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:19.289392+00', NULL, -411120917674360152, NULL, false, false, 'Ana', '@Bob please book a room', '{7283329533471363893,9217313419740873895,8427126794534429842,7431243408931147436}', '{"1589726369682554886": "Bob"}'),
	(1589726441275129913, 1589726369682554887, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:19.289421+00', NULL, -8742915318214531537, NULL, false, false, 'Ana', 'A reunião de planejamento é na terça-feira 🎉', '{6191233397024498495,1373548276790682338,4256423998339010018,2434373797497183081,315986319605894332}', NULL),
	(1589726441275129914, 1589726369682554888, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:19.289448+00', NULL, 366702238276584659, NULL, false, false, 'Ana', 'The budget is 900 zlotys', '{1223325289949747936,5608199947649334055,3457326967000077233}', NULL),
	(1589726441275129916, 1589726369682554887, 1589726369682554882, 1589726369682554885, '2027-01-04 19:25:19.289486+00', NULL, 2930582754373182786, NULL, false, false, 'Ana', '[file] handbook.txt', '{2979844181837014479,-4673792911696293418,1835952854337938428,-9187095133092353054}', NULL),
	(1589726441275129918, 1589726369682554887, 1589726369682554882, 1589726369682554886, '2027-01-04 19:25:19.289569+00', '2027-01-04 19:25:19.289+00', 6942930286256553664, NULL, false, false, 'Bob', 'lunch is at noon', '{-8496418623425939113,4803353527779758795}', NULL),
	(1589726446618673222, 1589726369963573262, 1589726369682554882, 1589726369657389056, '2027-01-04 19:25:20.563778+00', NULL, -1970711489451281740, NULL, false, false, 'Earshot', '', '{}', NULL),
	(1589726447512059983, 1589726369682554887, 1589726369682554882, 1589726369682554886, '2027-01-04 19:25:20.776597+00', NULL, -1970711489451281740, NULL, false, false, 'Bob', '', '{}', NULL),
	(1589726448191537232, 1589726369682554887, 1589726369682554882, 1589726369657389056, '2027-01-04 19:25:20.938865+00', NULL, -1970711489451281740, 1589726447512059983, false, false, 'Earshot', '', '{}', NULL);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.migrations VALUES
	('core', 1),
	('core', 2),
	('core', 3),
	('core', 4),
	('core', 5),
	('accounts', 1),
	('admin', 1),
	('alerts', 1),
	('asks', 1),
	('asks', 2),
	('catchup', 1),
	('companion', 1),
	('companion', 2),
	('conversation', 1),
	('conversation', 2),
	('conversation', 3),
	('corpus', 1),
	('corpus', 2),
	('decisions', 1),
	('decisions', 2),
	('facts', 1),
	('facts', 2),
	('facts', 3),
	('fun', 1),
	('helpdesk', 1),
	('levels', 1),
	('mcp', 1),
	('media', 1),
	('media', 2),
	('notebook', 1),
	('sandbox', 1),
	('schedules', 1),
	('schedules', 2),
	('suggestions', 1),
	('telegram', 1),
	('tracing', 1),
	('wallets', 1);


--
-- Data for Name: names; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.names VALUES
	(1589726369682554882, 1589726369682554885, 'Ana', '{ana}', 4),
	(1589726369682554882, 1589726369682554885, 'ana', '{ana}', 4),
	(1589726369682554882, 1589726369682554886, 'Bob', '{bob}', 5),
	(1589726369682554882, 1589726369682554886, 'bob', '{bob}', 5);


--
-- Data for Name: notebook_entries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notebook_entries OVERRIDING SYSTEM VALUE VALUES
	(1, 19, 4, 'note', 'Garden', 'The ficus needs shade', '{3438023473537277487,-1361634301880289062,-5915177747108346340,-5644449690756418993}', 'active', NULL, '2027-01-04 19:25:24.526399+00', '2027-01-04 19:25:24.530963+00'),
	(2, 20, 4, 'task', '', 'water the ficus', '{-5915177747108346340,-5002710112456635282}', 'active', NULL, '2027-01-04 19:25:24.546649+00', '2027-01-04 19:25:24.550942+00');


--
-- Data for Name: options; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.options VALUES
	(1589726369682554882, 0, 'companion', 'true'),
	(1589726369682554882, 0, 'levels', 'true'),
	(1589726369682554882, 0, 'fun', 'true'),
	(1589726369682554882, 0, 'helpdesk', 'true'),
	(1589726369682554882, 0, 'prompt', '"Be brief"'),
	(1589726369682554882, 1589726369963573261, 'retention_days', '30'),
	(1589726369682554882, 0, 'trusted_roles', '[1589726369682554884]'),
	(0, 0, 'mcp_apps', '[{"id": "fad4241eb9377e27db6727d1", "url": "http://127.0.0.1:33519/mcp", "name": "bank", "scope": "", "tools": [], "issuer": "", "audience": "", "client_id": "", "key_prefix": "cwk_", "sealed_url": "", "personal_tools": "my_"}]');


--
-- Data for Name: people; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.people OVERRIDING SYSTEM VALUE VALUES
	(1),
	(2),
	(4),
	(5);


--
-- Data for Name: postings; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.postings VALUES
	(-6694911967891414283, 1589726369963573262, 1589726369963573262, 3),
	(-6589515057713431691, 1589726369963573262, 1589726369963573262, 3),
	(-5861384099858433555, 1589726369963573264, 1589726369963573262, 5),
	(-4944168021259175038, 1589726369963573264, 1589726369963573262, 5),
	(-2474295725443081472, 1589726369963573264, 1589726369963573262, 5),
	(680337861126587813, 1589726369963573262, 1589726369963573262, 3),
	(2481952650117661966, 1589726369963573264, 1589726369963573262, 5),
	(5590762756885728914, 1589726369963573264, 1589726369963573262, 5),
	(-9187095133092353054, 1589726441275129916, 1589726369682554887, 4),
	(-8253854413155023239, 1589726441275129909, 1589726369682554887, 4),
	(-8253854413155023239, 1589726441275129910, 1589726369682554887, 5),
	(-8212724483711845009, 1589726441275129911, 1589726369682554887, 4),
	(-4673792911696293418, 1589726441275129916, 1589726369682554887, 4),
	(315986319605894332, 1589726441275129913, 1589726369682554887, 5),
	(655527788025610421, 1589726441275129910, 1589726369682554887, 5),
	(1223325289949747936, 1589726441275129914, 1589726369682554888, 3),
	(1373548276790682338, 1589726441275129913, 1589726369682554887, 5),
	(1377365278877730620, 1589726441275129910, 1589726369682554887, 5),
	(1835952854337938428, 1589726441275129916, 1589726369682554887, 4),
	(2434373797497183081, 1589726441275129913, 1589726369682554887, 5),
	(2979844181837014479, 1589726441275129916, 1589726369682554887, 4),
	(3457326967000077233, 1589726441275129914, 1589726369682554888, 3),
	(4122711184448175354, 1589726441275129909, 1589726369682554887, 4),
	(4122711184448175354, 1589726441275129910, 1589726369682554887, 5),
	(4256423998339010018, 1589726441275129913, 1589726369682554887, 5),
	(4672414078856977936, 1589726441275129911, 1589726369682554887, 4),
	(4827544754538467044, 1589726441275129909, 1589726369682554887, 4),
	(5608199947649334055, 1589726441275129914, 1589726369682554888, 3),
	(5841359775533910823, 1589726441275129909, 1589726369682554887, 4),
	(5841359775533910823, 1589726441275129910, 1589726369682554887, 5),
	(6191233397024498495, 1589726441275129913, 1589726369682554887, 5),
	(7283329533471363893, 1589726441275129912, 1589726369682554887, 4),
	(7431243408931147436, 1589726441275129912, 1589726369682554887, 4),
	(8427126794534429842, 1589726441275129911, 1589726369682554887, 4),
	(8427126794534429842, 1589726441275129912, 1589726369682554887, 4),
	(9217313419740873895, 1589726441275129911, 1589726369682554887, 4),
	(9217313419740873895, 1589726441275129912, 1589726369682554887, 4),
	(-8496418623425939113, 1589726441275129918, 1589726369682554887, 2),
	(4803353527779758795, 1589726441275129918, 1589726369682554887, 2);


--
-- Data for Name: reading; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reading VALUES
	(true, 1589726398447091712);


--
-- Data for Name: sandbox_files; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sandbox_files OVERRIDING SYSTEM VALUE VALUES
	(1, 5, NULL, 'menu.txt', '\x536f7570206f6e204d6f6e64617973', DEFAULT, '{}', '{}', 15, '2027-01-04 19:25:24.401927+00'),
	(2, 4, NULL, 'plan.txt', '\x6669727374206472616674', DEFAULT, '{}', '{}', 11, '2027-01-04 19:25:24.575452+00'),
	(3, 4, NULL, 'plan.txt', '\x7365636f6e64206472616674', DEFAULT, '{}', '{}', 12, '2027-01-04 19:25:24.599147+00');


--
-- Data for Name: sandbox_links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sandbox_links OVERRIDING SYSTEM VALUE VALUES
	(1, 4, 1589726369682554885, '\xaea128e604facc5e77e74369f51dbd95f3f0da6fe643d54ff2497acd485d6930', '', 'en', '2027-01-04 20:25:24.614297+00');


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.schedules OVERRIDING SYSTEM VALUE VALUES
	(1, 4, NULL, NULL, true, 'renew the domain', false, 'en', '{"seconds": 25920000}', NULL, '2027-01-04 19:25:24.62686+00', '2027-10-31 19:25:24.62686+00', NULL, '2027-01-04 19:25:24.62774+00', 0, NULL, false),
	(2, 4, NULL, NULL, false, 'what did we decide?', false, 'en', '{"clock": "09:00:00", "repeats": true, "weekdays": [0]}', 'Europe/Lisbon', '2027-01-04 19:25:24.64741+00', '2027-01-11 09:00:00+00', NULL, '2027-01-04 19:25:24.64825+00', 0, NULL, false),
	(3, 4, NULL, NULL, false, 'what did we decide?', false, 'en', '{"clock": "09:00:00", "repeats": true, "weekdays": [0]}', 'Europe/Lisbon', '2027-01-04 19:25:31.419867+00', '2027-01-11 09:00:00+00', NULL, '2027-01-04 19:25:31.420642+00', 0, NULL, false);


--
-- Data for Name: sources; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sources VALUES
	(1, 1589726441275129916, NULL),
	(2, 1589726441275129909, NULL),
	(2, 1589726441275129910, NULL),
	(2, 1589726441275129911, NULL),
	(2, 1589726441275129912, NULL),
	(2, 1589726441275129913, NULL),
	(2, 1589726441275129916, NULL),
	(2, 1589726441275129918, NULL),
	(3, 1589726441275129909, NULL),
	(3, 1589726441275129910, NULL),
	(3, 1589726441275129911, NULL),
	(3, 1589726441275129912, NULL),
	(3, 1589726441275129913, NULL),
	(3, 1589726441275129916, NULL),
	(3, 1589726441275129918, NULL),
	(4, 1589726441275129910, NULL),
	(5, 1589726441275129909, NULL),
	(5, 1589726441275129910, NULL),
	(5, 1589726441275129911, NULL),
	(5, 1589726441275129912, NULL),
	(5, 1589726441275129913, NULL),
	(5, 1589726441275129916, NULL),
	(5, 1589726441275129918, NULL),
	(5, 1589726369963573262, NULL),
	(5, 1589726369963573264, NULL),
	(7, 1589726441275129909, NULL),
	(7, 1589726441275129910, NULL),
	(7, 1589726441275129911, NULL),
	(7, 1589726441275129912, NULL),
	(7, 1589726441275129913, NULL),
	(7, 1589726441275129916, NULL),
	(7, 1589726441275129918, NULL),
	(7, 1589726369963573264, NULL),
	(7, 1589726369963573262, NULL),
	(8, 1589726441275129909, NULL),
	(8, 1589726441275129910, NULL),
	(8, 1589726441275129911, NULL),
	(8, 1589726441275129912, NULL),
	(8, 1589726441275129913, NULL),
	(8, 1589726441275129916, NULL),
	(8, 1589726441275129918, NULL),
	(8, 1589726369963573264, NULL),
	(8, 1589726369963573262, NULL),
	(8, NULL, 3),
	(9, 1589726441275129909, NULL),
	(9, 1589726441275129910, NULL),
	(9, 1589726441275129911, NULL),
	(9, 1589726441275129912, NULL),
	(9, 1589726441275129913, NULL),
	(9, 1589726441275129916, NULL),
	(9, 1589726441275129918, NULL),
	(9, 1589726369963573264, NULL),
	(9, 1589726369963573262, NULL),
	(10, 1589726441275129911, NULL),
	(12, 1589726369963573264, NULL),
	(12, 1589726369963573262, NULL),
	(12, 1589726441275129910, NULL),
	(12, 1589726441275129909, NULL),
	(12, 1589726441275129913, NULL),
	(12, 1589726441275129911, NULL),
	(12, 1589726441275129912, NULL),
	(12, 1589726441275129916, NULL),
	(12, 1589726441275129918, NULL),
	(13, NULL, 12),
	(13, NULL, 1),
	(14, 1589726369963573264, NULL),
	(14, 1589726369963573262, NULL),
	(14, 1589726441275129910, NULL),
	(14, 1589726441275129909, NULL),
	(14, 1589726441275129913, NULL),
	(14, 1589726441275129911, NULL),
	(14, 1589726441275129912, NULL),
	(14, 1589726441275129916, NULL),
	(14, 1589726441275129918, NULL),
	(14, NULL, 1),
	(15, 1589726369963573264, NULL),
	(15, 1589726369963573262, NULL),
	(15, 1589726441275129910, NULL),
	(15, 1589726441275129909, NULL),
	(15, 1589726441275129913, NULL),
	(15, 1589726441275129911, NULL),
	(15, 1589726441275129912, NULL),
	(15, 1589726441275129916, NULL),
	(15, 1589726441275129918, NULL),
	(17, 1589726441275129913, NULL),
	(17, 1589726441275129910, NULL),
	(17, 1589726441275129909, NULL),
	(17, 1589726441275129918, NULL),
	(17, 1589726441275129916, NULL),
	(17, 1589726441275129911, NULL),
	(17, 1589726441275129912, NULL),
	(17, 1589726369963573264, NULL),
	(17, 1589726369963573262, NULL),
	(18, 1589726441275129913, NULL),
	(18, 1589726441275129910, NULL),
	(18, 1589726441275129909, NULL),
	(18, 1589726441275129918, NULL),
	(18, 1589726441275129916, NULL),
	(18, 1589726441275129911, NULL),
	(18, 1589726441275129912, NULL),
	(18, 1589726369963573264, NULL),
	(18, 1589726369963573262, NULL),
	(22, 1589726441275129914, NULL),
	(22, 1589726441275129913, NULL),
	(22, 1589726441275129916, NULL),
	(22, 1589726441275129911, NULL),
	(22, 1589726441275129912, NULL),
	(22, 1589726441275129918, NULL),
	(22, 1589726441275129910, NULL),
	(22, 1589726369963573264, NULL),
	(22, 1589726369963573262, NULL),
	(22, 1589726441275129909, NULL),
	(23, 1589726441275129914, NULL),
	(23, 1589726441275129913, NULL),
	(23, 1589726441275129916, NULL),
	(23, 1589726441275129911, NULL),
	(23, 1589726441275129912, NULL),
	(23, 1589726441275129918, NULL),
	(23, 1589726441275129910, NULL),
	(23, 1589726369963573264, NULL),
	(23, 1589726369963573262, NULL),
	(23, 1589726441275129909, NULL),
	(24, 1589726441275129914, NULL),
	(24, 1589726441275129913, NULL),
	(24, 1589726441275129916, NULL),
	(24, 1589726441275129911, NULL),
	(24, 1589726441275129912, NULL),
	(24, 1589726441275129918, NULL),
	(24, 1589726441275129910, NULL),
	(24, 1589726369963573264, NULL),
	(24, 1589726369963573262, NULL),
	(24, 1589726441275129909, NULL),
	(26, 1589726441275129912, NULL),
	(26, 1589726441275129909, NULL),
	(26, 1589726441275129916, NULL),
	(26, 1589726441275129911, NULL),
	(26, 1589726441275129910, NULL),
	(26, 1589726441275129913, NULL),
	(26, 1589726369963573264, NULL),
	(28, 1589726441275129912, NULL),
	(28, 1589726441275129909, NULL),
	(28, 1589726441275129916, NULL),
	(28, 1589726441275129911, NULL),
	(28, 1589726441275129910, NULL),
	(28, 1589726441275129913, NULL),
	(28, 1589726369963573264, NULL),
	(28, 1589726369963573262, NULL),
	(28, 1589726441275129914, NULL),
	(28, 1589726441275129918, NULL),
	(26, 1589726369963573262, NULL),
	(26, 1589726441275129914, NULL),
	(26, 1589726441275129918, NULL),
	(27, NULL, 26),
	(27, NULL, 19),
	(27, NULL, 20);


--
-- Data for Name: spending; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spending VALUES
	('dollars', 1589726369682554882, 1589726369682554881, '2027-01-01', 0.0005139999999999997),
	('dollars', 1589726369682554882, 0, '2027-01-01', 0.0032819999999999993),
	('dollars', 1589726369682554882, 1589726369682554886, '2027-01-01', 0.001614),
	('dollars', 0, 1589726369682554886, '2027-01-01', 0.0036689999999999987),
	('dollars', 0, 1589726369682554881, '2027-01-01', 0.0014809999999999997),
	('dollars', 0, 1589726369682554885, '2027-01-01', 0.001117);


--
-- Data for Name: suggestion_offers; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: suggestions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.suggestions OVERRIDING SYSTEM VALUE VALUES
	(1, 4, 1589726369682554882, 'Add a dark mode', -6627251267956998087, 'new', false, 'en', '2027-01-04 19:25:24.666495+00');


--
-- Data for Name: summaries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.summaries VALUES
	(5, 1589726369963573262, 1589726441275129918, '[{"kind": "highlight", "text": "The launch date was settled", "weight": 3, "message": 1589726441275129910}]', '2027-01-04 19:25:20.755145+00');


--
-- Data for Name: telegram_codes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.telegram_codes VALUES
	(4, '\x4c4cca51c94e6fb15c504303779a38071b4e2b48d4663fc9a13a6dd2130b933d', 'Ana (1589726369682554885)', '2027-01-04 19:35:25.065887+00');


--
-- Data for Name: telegram_links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.telegram_links VALUES
	(700100200, 5, true);


--
-- Data for Name: telegram_users; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.telegram_users VALUES
	(700100200, 'free', false);


--
-- Data for Name: trace_notices; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trace_notices VALUES
	(5),
	(2);


--
-- Data for Name: traces; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.traces VALUES
	(8, 5, 1589726447512059983, 1589726369682554887, '2027-01-04 19:25:20.963625+00'),
	(14, 5, 1589726460824780884, 1589726440876671015, '2027-01-04 19:25:24.153069+00'),
	(23, 2, 1589726465551761548, 1589726441275129919, '2027-01-04 19:25:25.232633+00');


--
-- Data for Name: turn_answers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.turn_answers VALUES
	(13, 12, 'Use the link under the login form. How can I reset a forgotten password. Agreed: we launch on 14 March, at the aquarium. Shall we launch on 14 March. A reunião de planejamento é na terça-feira 🎉. @Bob please send the report. @Bob please book a room. [file] handbook.txt. lunch is at noon. Visitors …'),
	(27, 26, '@Bob please book a room. Shall we launch on 14 March. [file] handbook.txt. @Bob please send the report. Agreed: we launch on 14 March, at the aquarium. A reunião de planejamento é na terça-feira 🎉. Use the link under the login form. How can I reset a forgotten password. The budget is 900 zlotys. …');


--
-- Data for Name: turn_summaries; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: turns; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.turns VALUES
	(7, 5, 1589726369682554887, false, 1589726447512059983, 'when is the launch?', 'when is the launch?', '', false, '2027-01-04 19:25:20.958952+00', false),
	(12, 5, 1589726440876671015, true, 1589726460824780884, 'where do visitors sign in?', 'where do visitors sign in?', '', false, '2027-01-04 19:25:24.13347+00', false),
	(17, 5, 1589726440876671015, true, 1589726461613310039, 'what is on Mondays?', 'what is on Mondays?', 'A reunião de planejamento é na terça-feira 🎉. Agreed: we launch on 14 March, at the aquarium. Shall we launch on 14 March. lunch is at noon. [file] handbook.txt. @Bob please send the report. @Bob please book a room. Use the link under the login form. How can I reset a forgotten password. Soup on …', false, '2027-01-04 19:25:24.481074+00', false),
	(22, 2, 1589726441275129919, true, 1589726465551761548, 'what is the budget?', 'what is the budget?', 'The budget is 900 zlotys. A reunião de planejamento é na terça-feira 🎉. [file] handbook.txt. @Bob please send the report. @Bob please book a room. lunch is at noon. Agreed: we launch on 14 March, at the aquarium. Use the link under the login form. How can I reset a forgotten password. Shall we …', false, '2027-01-04 19:25:25.226088+00', false),
	(26, 4, 1589726462867406937, true, 1589726478717681806, 'what does the ficus need?', 'what does the ficus need?', '', false, '2027-01-04 19:25:28.381502+00', false);


--
-- Data for Name: unembedded; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: unread; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.usage VALUES
	('2027-01-04 19:25:20.439642+00', 1589726369682554882, NULL, 'reading', 'openai/scripted', '', 597, 103, 0.0007),
	('2027-01-04 19:25:20.51474+00', 1589726369682554882, NULL, 'reading', 'openai/scripted', '', 436, 18, 0.000454),
	('2027-01-04 19:25:20.626102+00', 1589726369682554882, 2, 'companion', 'openai/scripted', '', 411, 103, 0.000514),
	('2027-01-04 19:25:20.75385+00', 1589726369682554882, 5, 'catchup', 'openai/scripted', '', 513, 103, 0.000616),
	('2027-01-04 19:25:20.944015+00', 1589726369682554882, 5, 'corpus', 'openai/scripted', '', 891, 107, 0.000998),
	('2027-01-04 19:25:24.125994+00', 0, 5, 'corpus', 'openai/scripted', '', 895, 111, 0.001006),
	('2027-01-04 19:25:24.44134+00', 0, 5, 'corpus', 'openai/scripted', '', 926, 123, 0.001049),
	('2027-01-04 19:25:25.219664+00', 0, 2, 'corpus', 'openai/scripted', '', 857, 110, 0.000967),
	('2027-01-04 19:25:28.373397+00', 0, 4, 'corpus', 'openai/scripted', '', 974, 143, 0.001117);


--
-- Data for Name: vectors; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vectors VALUES
	(1589726369963573262, 1589726369963573262, 1589726369682554886, B'010101001001000110010011010111011000001000110001110011001111100000111110001000000100111111000011000000111010111100110001010010001100101011111110110111111001101010100010111110000111010010011110100000010011110011111101010011111010100011110111100101110000100110101001110000011011100010101100100011110010111110101010001001010001001110111111101011101011011111111001100011000101100001110000000111100000000010110100110010010011011001010110011010100011101000111000110100010010010011100111111101001101011011110111010111100010101001001011110101011010110010010101110100010001111111111001001101110001110100100011111101101111010111000011001001101110001101100110010111100110101001010100001000000000010100000000011000110010010010100100010011000011110011111110011001101010100111100010', '[-0.07055664,0.049987793,0.014984131,-0.03515625,-0.06903076,-0.0015306473,0.028518677,0.060272217,0.062561035,-0.04220581,-0.07110596,0.038391113,0.068481445,0.01802063,-0.040924072,0.08227539,-0.12512207,0.12695312,0.024108887,-0.012306213,-0.021133423,-0.030654907,0.02432251,0.072143555,0.002368927,0.052947998,-0.0038700104,0.07446289,-0.050109863,-0.0143585205,-0.025924683,0.02696228,-0.004207611,-0.043762207,0.06750488,0.03857422,-0.07373047,-1.937151e-05,0.0602417,-0.009437561,-0.06100464,0.022979736,0.035247803,-0.07989502,0.013435364,0.05090332,0.0022182465,-0.020553589,0.08203125,0.028930664,0.12597656,0.14624023,-0.014183044,0.018203735,-0.021362305,0.050720215,0.03616333,0.02659607,0.057769775,-0.03765869,0.13928223,0.01374054,0.0067749023,0.0035934448,-0.06048584,0.011650085,-0.031036377,-0.07269287,0.056152344,-0.025497437,-0.06713867,0.06161499,0.03668213,0.05480957,0.078186035,0.0063285828,-0.027786255,-0.013198853,-0.070007324,0.045959473,0.062683105,0.072021484,-0.033325195,-0.06097412,0.016830444,0.031158447,0.0335083,0.004306793,-0.012527466,-0.121154785,-0.009437561,-0.038391113,0.024017334,-0.02279663,0.028808594,-0.08001709,0.04196167,0.06060791,-0.12768555,0.026229858,0.016967773,0.068115234,0.014633179,-0.041748047,0.036010742,-0.045196533,-0.03878784,-0.04095459,-0.022384644,0.013504028,0.045776367,0.053863525,0.039886475,0.04837036,0.0657959,0.029449463,-0.02178955,0.0592041,-0.0131073,0.10076904,-0.0052604675,-0.07800293,0.050201416,-0.005115509,-0.073791504,0.0124053955,-0.020233154,0.06665039,-0.015151978,0.0692749,-0.02722168,-0.008125305,-0.0065956116,-0.0418396,-0.0021762848,-0.036193848,-0.070373535,-0.027709961,0.097473145,-0.052581787,0.04449463,-0.09063721,-0.014205933,0.06506348,-0.06768799,-0.019363403,0.03427124,0.04812622,0.023254395,0.03994751,-0.004169464,0.008987427,0.027770996,-0.015838623,0.0769043,-0.03479004,0.015396118,-0.0049057007,-0.019958496,0.052612305,0.07147217,-0.09661865,-0.04257202,-0.06097412,0.04269409,-0.012046814,0.0006904602,-0.032104492,0.047912598,0.050354004,0.0063972473,-0.047088623,0.07672119,-0.068115234,0.037384033,-0.02003479,0.15856934,-0.028366089,-0.06842041,-0.015327454,-0.12866211,-0.07043457,-0.12487793,-0.008468628,0.028244019,0.035858154,0.056915283,-0.023010254,-0.026321411,-0.07019043,-0.05227661,0.006248474,0.031982422,-0.055236816,0.009544373,-0.011367798,-0.03704834,-0.08630371,0.016403198,-0.10333252,-0.06866455,0.040985107,-0.09118652,-0.02658081,0.07141113,0.054718018,-0.11047363,0.06695557,0.054870605,-0.06958008,0.024902344,0.10491943,0.009689331,-0.04675293,0.09918213,-0.09967041,-0.058410645,0.06463623,-0.022476196,0.031341553,0.031951904,-0.008125305,0.04397583,0.037078857,-0.0014123917,-0.034301758,-0.026779175,-0.022079468,-0.07684326,0.041168213,0.01234436,0.022750854,-0.14367676,-0.041229248,-0.0036849976,0.017349243,-0.05340576,-0.018981934,-0.027282715,0.02760315,0.02722168,0.007972717,-0.06854248,0.017486572,0.021377563,0.042907715,-0.020050049,-0.0036830902,-0.015655518,0.047943115,0.0032863617,0.06994629,-0.026626587,-0.040618896,-0.0052871704,0.012077332,0.049072266,0.08618164,0.009101868,-0.10021973,0.081726074,0.032684326,-0.057922363,-0.019302368,0.050628662,0.040985107,-0.03012085,-0.017242432,-0.031341553,-0.053710938,-0.045715332,-0.09240723,0.062286377,0.048950195,-0.015579224,-0.11798096,0.041412354,0.0054473877,0.022583008,0.035980225,0.0073127747,-0.048919678,0.06427002,-0.057006836,0.018493652,-0.0016317368,-0.0473938,-0.0099487305,0.038482666,-0.0018615723,-0.0082473755,0.040802002,-0.07330322,-0.040283203,-0.05609131,0.0073394775,0.038269043,-0.03265381,0.028915405,-0.019989014,-0.03491211,-0.06921387,0.04171753,-0.043182373,-0.01033783,-0.036254883,-0.12359619,0.035614014,0.039611816,-0.040008545,0.06451416,0.009017944,0.033691406,0.018936157,-0.029281616,0.017349243,-0.006526947,-0.074157715,0.0055389404,0.045837402,0.035583496,0.00737381,-0.01423645,0.059661865,0.014480591,-0.06463623,0.03451538,-0.015075684,-0.022323608,-0.053894043,-0.108947754,0.027297974,-0.042236328,-0.042663574,-0.0440979,-0.014595032,-0.018966675,0.009986877,0.017089844,-0.08703613,-0.020584106,-0.018417358,-0.0005979538,-0.047454834,-0.0042304993,0.022567749,0.08306885,0.045318604,0.021606445,-0.040985107,0.013298035,0.0047798157,0.026779175,0.042541504,-0.056365967,0.032043457,0.080078125,-0.040924072,-0.0027580261,-0.03164673,0.061706543,0.0012693405,0.018081665,0.025299072,-0.059631348,0.015075684,0.072265625,0.053955078,-0.0040245056,0.008972168,-0.008590698,-0.04724121,0.027374268,0.028778076,0.008758545,-0.039886475,0.037231445,0.057250977,0.0256958,-0.022338867,-0.009552002,0.010047913,-0.11193848,-0.06347656]'),
	(1589726369963573264, 1589726369963573262, 1589726369682554885, B'111110111000100000011000010111001100000001010110011110001000111101100001111010001111111110000101010000000111111010110001100011110110011010010100110011001011100011001000000001010111000011111100111010010100001101010101000111111110110010101000010011011010100000010001101110011000100100011111000110100100110010010011101011111001100010101100000011001000001100111010100111010000000000010010110010100100100111110010110110010111010011000010011010100011000001101111100010000001100001100000010100000110011011011001010101101111001100011001111001010011011100111100110111110001101110001000011001010100011110100111000001101111010111010001000000101011111000010100010001111101110001101011100110001010110001111001011011001010110110100000010101010110110011001111001110100111000011000111', '[-0.036895752,-0.044158936,0.027359009,-0.031143188,-0.012634277,0.05557251,-0.015129089,0.023712158,0.00011789799,0.02746582,0.020889282,0.028549194,0.083984375,0.029342651,0.018417358,-0.03491211,-0.032684326,0.02949524,0.053619385,-0.016326904,0.093811035,0.00274086,0.055541992,-0.008117676,-0.046325684,-0.073913574,0.0003633499,-0.06536865,-0.0021362305,0.033233643,0.011192322,0.02355957,-0.111816406,-0.023635864,0.016113281,-0.022872925,-0.04550171,-0.02848816,-0.017120361,-0.010444641,-0.02822876,-0.0569458,-0.018081665,0.030899048,-0.018432617,0.001666069,-0.00856781,-0.03479004,0.0155181885,0.050201416,0.05645752,-0.05682373,0.008117676,0.030593872,0.065979004,0.099609375,-0.011474609,-0.041381836,0.0287323,0.068847656,0.0791626,-0.0395813,0.0015163422,0.03970337,-0.032562256,-0.020751953,0.0027446747,0.0129852295,-0.037109375,-0.049316406,-0.15319824,-0.09692383,-0.04019165,-0.003326416,-0.0037708282,-0.051239014,-0.07165527,-0.0043907166,-0.029418945,-0.059387207,0.0524292,0.07244873,-0.012184143,0.032318115,0.08880615,0.022720337,-0.04269409,-0.046020508,-0.05618286,0.013618469,-0.051849365,-0.008895874,0.0151901245,-0.09118652,0.030929565,-0.030685425,-0.04006958,-0.0038547516,0.036254883,0.04058838,-0.058166504,0.068481445,0.01424408,-0.011581421,0.01626587,-0.0058250427,0.013023376,0.12414551,0.03677368,0.036315918,0.0069351196,-0.038024902,-0.02281189,-0.064208984,-0.061553955,-0.026535034,-0.0007891655,-0.08135986,0.076293945,0.015625,0.052764893,-0.081726074,0.020751953,0.029251099,-0.0022830963,-0.11303711,-0.030883789,-0.00447464,0.06719971,0.005455017,0.055419922,-0.011833191,-0.033294678,-0.014404297,-0.023834229,-0.11395264,-0.05419922,-0.028335571,-0.0368042,-0.011810303,-0.042266846,-0.02418518,-0.094055176,-0.002275467,-0.069885254,0.025924683,-0.01007843,0.044830322,0.019165039,0.003917694,0.04675293,0.07397461,0.061706543,0.072021484,-0.02923584,0.11834717,-0.0022296906,-0.01285553,0.044952393,-0.02229309,0.010536194,-0.012771606,0.020568848,-0.11584473,0.07519531,-0.05505371,-0.016143799,-0.023391724,-0.0017766953,-0.062347412,-0.035003662,0.016784668,-0.087768555,0.0748291,0.030303955,0.03781128,0.11602783,-0.0017223358,-0.015823364,0.004840851,-0.045562744,-0.020965576,-0.10247803,-0.030548096,-0.1105957,-0.023757935,0.07733154,-0.03451538,-0.0019273758,0.013801575,-0.032196045,-0.03149414,0.007881165,-0.04901123,0.049468994,-0.03692627,0.054473877,-0.00566864,-0.039489746,-0.01184845,-0.07366943,0.004928589,0.024337769,0.018692017,-0.07800293,0.05517578,-0.056884766,0.074157715,0.072753906,-0.10748291,-0.019195557,0.040802002,0.050598145,0.0077056885,-0.011116028,-0.07904053,-0.095581055,0.027557373,-0.052886963,0.0071105957,0.024429321,0.03086853,0.013900757,-0.022018433,0.029891968,-0.016937256,0.023223877,0.024917603,0.023208618,0.044006348,0.09075928,-0.002216339,-0.054138184,0.064208984,0.04031372,0.020889282,-0.017578125,0.015037537,0.030303955,-0.0008201599,-0.097717285,-0.018676758,-0.046417236,0.020492554,0.038330078,0.06390381,0.014884949,0.0052833557,-0.086120605,0.025802612,0.061553955,0.012832642,0.08886719,-0.037963867,0.084106445,0.057861328,-0.1003418,-0.002735138,0.0021572113,0.009803772,0.032073975,0.04953003,0.05923462,0.0073165894,0.09234619,-0.033813477,-0.08477783,-0.015686035,-0.008346558,0.02973938,-0.023498535,-0.042938232,-0.022079468,0.08557129,0.015007019,-0.025726318,0.08892822,-0.11004639,0.08166504,0.08117676,-0.01133728,-0.044189453,0.006504059,-0.08068848,-0.06530762,-0.015335083,-0.0027618408,0.008972168,-0.028152466,-0.062408447,-0.038085938,0.043304443,-0.04107666,0.03717041,-0.054595947,-0.0496521,0.0071258545,-0.015838623,0.09057617,-0.02772522,0.06866455,0.029373169,0.02935791,-0.09442139,0.057617188,0.016723633,0.028945923,-0.029220581,0.12915039,0.016143799,-0.019805908,0.09552002,-0.0043258667,0.0057868958,-0.07305908,-0.02633667,-0.023040771,-0.03488159,-0.059814453,-0.020431519,0.048065186,0.031951904,0.05529785,0.012664795,-0.034301758,0.16149902,-0.031951904,0.08502197,-0.0099487305,0.06591797,-0.03164673,-0.024307251,0.00028276443,-0.11828613,0.019577026,-0.110839844,-0.05380249,0.046691895,0.04840088,-0.045288086,-0.083984375,-0.014823914,-0.049865723,0.06298828,-0.0029773712,-0.03012085,0.00012874603,0.17346191,0.0026855469,-0.045074463,0.0020942688,0.12963867,-0.05795288,-0.022720337,-0.089782715,0.042907715,-0.009140015,-0.050445557,0.014778137,0.024337769,0.019332886,0.052825928,0.08001709,0.00440979,-0.046142578,0.039398193,0.105041504,-0.012489319,0.082458496,0.02986145,-0.066467285,-0.016479492,0.03186035,-0.0073623657,-0.04269409,0.011413574,0.032318115,0.007865906,0.01763916,0.03778076,-0.02532959,0.0068206787,0.0003926754,0.012214661]'),
	(1589726441275129909, 1589726369682554887, 1589726369682554886, B'011111100111010001011000000011010110000011110001111100001000111101110111000001110000111100101100111000010001001000111001000110011110101110100110111001010011101110000111011100110000010111011111001110101001011101111001001001111011111100100010001110011100111101111010011010001111101001011010110101101011000111001110101100000001101101010010010001011010101010101010110110010010110001011010110100101101000001010011110110001011101110100101111010101010110010001001001101011110101000011010001010110101011111000101101000000111111101101101110000100010110001111000001101100101101110101011100011011100111011011111000110100011111001111001010100011010010111110010011011100101111010010100110001110001100001010001110100011011101111110010100101010110110000011101011011001111000000111100', '[0.001042366,-0.055419922,0.02760315,-0.07348633,-0.014572144,-0.004928589,-0.16223145,-0.015808105,0.0015773773,0.025360107,-0.042053223,0.013999939,-0.056762695,-0.02218628,0.11279297,-0.063964844,0.025726318,-0.13977051,0.06201172,0.009933472,0.043914795,0.0031909943,0.003955841,-0.03152466,0.033416748,-0.06274414,0.06817627,-0.014175415,0.02645874,-0.052886963,-0.021575928,-0.039764404,0.012687683,0.045135498,0.09387207,-0.0047454834,0.04196167,-0.019012451,-0.000101685524,0.027359009,0.013832092,-0.02810669,-0.021575928,0.051239014,0.060638428,0.09423828,-0.017349243,0.03579712,-0.122558594,0.070373535,0.008270264,-0.052703857,0.0008072853,-0.07910156,0.018600464,0.02407837,0.05996704,-0.0058670044,0.039001465,0.004699707,0.009002686,-0.031311035,-0.07965088,0.00598526,-0.04147339,-0.049072266,-0.042663574,-0.070251465,0.05203247,-0.010414124,-0.004737854,0.037597656,0.0390625,-0.011581421,-0.07055664,0.06173706,0.07525635,0.053344727,0.013809204,-0.08001709,-0.02645874,-0.059631348,-0.0040283203,-0.044189453,-0.007949829,-0.020492554,0.0011587143,0.019683838,-0.027236938,-0.045654297,-0.062408447,-0.016952515,0.03050232,0.016830444,0.0066108704,0.039855957,0.049926758,-0.048553467,0.034942627,0.140625,-0.03878784,-0.0038967133,-0.055145264,-0.059387207,-0.027450562,-0.0082092285,0.059570312,0.014183044,-0.016555786,-0.05569458,-0.005016327,-0.015670776,0.006542206,-0.04156494,-0.032684326,0.025299072,-0.048919678,0.019683838,-0.0017929077,-0.06335449,0.025512695,-0.004470825,-0.057281494,-0.076538086,0.01991272,0.0074920654,0.04309082,0.026931763,-0.01739502,-0.04559326,-0.0050315857,-0.023880005,0.03778076,0.02456665,0.07519531,0.002866745,0.025680542,0.023635864,0.03366089,-0.034240723,-0.039398193,-0.019348145,-0.022003174,-0.0904541,0.1430664,-0.066223145,0.07867432,0.025527954,0.023254395,-0.08526611,-0.04714966,-0.02243042,0.045959473,0.021316528,-0.041015625,-0.006713867,0.012336731,-0.00010716915,0.05130005,0.025039673,-0.056671143,0.020721436,0.0008444786,-0.082336426,-0.032073975,-0.04232788,0.02947998,-0.012664795,0.03857422,0.11651611,-0.00064754486,-0.06414795,-0.034362793,0.025177002,0.053894043,0.013824463,0.20129395,-0.0154800415,0.024139404,0.0079956055,0.021835327,-0.01108551,0.1038208,-0.026519775,-0.021728516,-0.044677734,-0.017822266,-0.019744873,0.032806396,-0.0635376,-0.04498291,0.0036849976,-0.019821167,0.033813477,0.031921387,-0.06774902,-0.012832642,-0.025177002,0.05621338,-0.0014381409,-0.05078125,-0.07501221,0.012031555,0.04901123,0.10748291,0.018569946,0.05834961,0.017608643,0.00087308884,-0.028579712,0.044952393,0.023391724,0.0574646,-0.017929077,0.022491455,0.074523926,0.0036373138,-0.0057525635,-0.050933838,0.039215088,-0.0289917,0.10479736,0.040374756,-0.047851562,0.059783936,0.015083313,-0.033813477,0.04055786,0.05618286,0.05041504,0.04751587,0.1105957,-0.002752304,0.00762558,-0.05090332,-0.032470703,0.053649902,0.02154541,-0.05102539,-0.0018348694,0.032043457,0.023925781,0.04586792,0.088256836,0.02330017,0.010757446,-0.113098145,0.00037622452,0.037628174,0.007865906,0.103759766,-0.028671265,-0.09265137,-0.035186768,-0.010955811,-0.053222656,-0.039855957,0.013206482,-0.036712646,0.07354736,0.045837402,-0.09991455,-0.002828598,0.024276733,0.10925293,-0.052124023,-0.10394287,0.025054932,-0.030426025,-0.006385803,0.07281494,0.020996094,-0.00869751,0.048706055,0.022888184,0.010215759,0.027496338,0.035491943,-0.009864807,0.07501221,0.0043792725,-0.01940918,-0.0025978088,0.037994385,0.033325195,-0.008796692,-0.0045204163,-0.12145996,-0.022506714,-0.022735596,0.05456543,0.04940796,0.05682373,-0.012329102,0.03302002,-0.03994751,-0.020553589,-0.04031372,0.008178711,-0.032073975,0.07269287,-0.043548584,0.04940796,-0.053100586,0.01977539,0.007030487,-0.07672119,0.014205933,0.0960083,0.067993164,0.08911133,-0.030517578,0.04727173,-0.033996582,0.032440186,-0.0011701584,0.0413208,-0.032928467,-0.077941895,-0.06335449,0.038726807,0.019500732,0.017730713,-0.007911682,0.081970215,0.04486084,-0.07550049,-0.07446289,0.029922485,0.0011196136,0.008125305,0.012893677,0.056854248,-0.07763672,-0.011810303,0.06286621,-0.019454956,0.028182983,-0.037872314,-0.11859131,-0.069885254,0.052978516,0.045928955,0.0046806335,0.005874634,-0.058898926,0.022659302,0.03640747,0.070495605,0.014335632,-0.097961426,-0.024032593,-0.035858154,-0.07305908,-0.07067871,-0.06274414,-0.1026001,0.052215576,0.0340271,-0.07116699,0.06335449,0.13720703,0.043304443,0.053344727,-0.10333252,-0.03704834,-0.08911133,-0.06585693,-0.01991272,-0.0463562,-0.05029297,-0.033172607,0.0035877228,-0.0013599396,0.117614746,0.045562744,-0.055877686,-0.0073280334,-0.04763794,0.012107849,0.04449463,-0.052703857,-0.07232666,-0.017730713]'),
	(1589726441275129910, 1589726369682554887, 1589726369682554885, B'001111010111100001001010000010010010101011101011011110001110111101110111001001110011111110101000110000000001000001111001101110010110111111100110111011100110001100110111111101110010001111111101011110100000111011111001011001011011011101101010001100011100111100100111001010101111111001011110000110001111101011001111001110000001001001111011010011001110101100101010010000010111110001111001111110111001100011010111011110001111101010101100111000101010110010001001011001010110011001000110101011110110011110000111101100010111101100100101010110100010110101111000001101101000000111100111100011011110101011011110000101100011010000110011010110011010010111011110111011000001001010010110110001001001100001010001110101010011101100110000000101000110111110101111111011011101000010111100', '[0.02406311,-0.010528564,0.054351807,-0.04498291,-0.026779175,-0.04598999,-0.08288574,0.007858276,0.014221191,0.038146973,0.004333496,-0.023147583,-0.07635498,0.018859863,0.055999756,-0.04888916,0.01600647,-0.1315918,0.07727051,0.0028381348,0.05014038,-0.0071372986,-0.02229309,-0.015655518,-0.011871338,0.001493454,-0.06011963,-0.021881104,0.051940918,-0.024093628,-0.04034424,-0.070495605,0.07525635,-0.017608643,0.05532837,0.051757812,0.0031108856,-0.039215088,-0.06072998,0.056762695,0.04156494,-0.008094788,0.05783081,0.119506836,0.018692017,0.065979004,-0.035858154,0.052093506,-0.10449219,0.06304932,-0.033355713,-0.083862305,-0.04937744,-0.12475586,0.015838623,0.04547119,0.039611816,-0.039978027,0.033569336,-0.012084961,0.06286621,0.004432678,-0.09283447,0.0569458,-0.017044067,-0.060791016,-0.03665161,-0.026901245,0.06536865,-0.015167236,0.03479004,0.01272583,0.08685303,-0.0023784637,-0.035858154,0.05114746,0.059387207,-0.006149292,-0.008041382,-0.015686035,-0.040985107,-0.07513428,0.018936157,-0.04034424,0.048431396,0.005218506,-0.022399902,0.035827637,-0.04824829,-0.013648987,-0.09161377,-0.04937744,-0.029266357,-0.009666443,0.0088272095,0.066345215,-0.016052246,-0.02267456,0.06365967,0.098083496,0.043304443,-0.0014667511,-0.08111572,-0.070617676,-0.014541626,-0.04107666,0.015083313,0.015571594,0.012870789,-0.010261536,-0.05630493,-0.033081055,0.034698486,1.6093254e-06,-0.07128906,0.050079346,-0.0793457,0.011009216,0.003162384,-0.079956055,0.017105103,-0.043518066,-0.0014686584,-0.105041504,-0.027755737,0.0069618225,0.07598877,0.006866455,-0.0033092499,-0.064575195,0.009422302,-0.04321289,0.0004374981,0.0023078918,0.08581543,-0.019592285,-0.010398865,0.020996094,0.008850098,-0.019927979,-0.0023117065,0.019256592,-0.053375244,-0.07849121,0.12225342,-0.00031995773,0.034423828,0.051330566,0.02330017,-0.031402588,-0.015159607,0.0024375916,0.058288574,-0.025375366,-0.0970459,0.006713867,0.03363037,0.04119873,0.08123779,-0.012176514,-0.04937744,0.025375366,0.01663208,-0.09442139,-0.013442993,-0.042785645,0.023162842,-0.072753906,0.016662598,0.12817383,-0.03527832,-0.062164307,0.03643799,0.061431885,-0.051208496,0.0028820038,0.20031738,0.007865906,0.04925537,-0.02911377,0.0072135925,0.0019140244,0.07086182,-0.01965332,0.0027751923,0.02407837,-0.021240234,0.017242432,0.011833191,0.022125244,-0.07531738,-0.0104522705,0.041625977,0.057739258,0.025146484,-0.0284729,0.036010742,-0.04269409,0.034606934,0.023086548,-0.072387695,-0.038757324,0.058929443,0.08282471,0.08258057,-0.03338623,0.080566406,0.038909912,0.010543823,0.059753418,-0.002319336,0.0748291,-0.062927246,-0.026672363,0.01576233,0.11639404,-0.025009155,0.026931763,-0.06262207,0.024139404,-0.010314941,0.059753418,0.0074653625,-0.0949707,0.044189453,-0.0023899078,-0.013381958,-0.015167236,0.029251099,0.046539307,0.035827637,0.08807373,0.045532227,-0.04147339,-0.047912598,-0.011444092,0.028518677,-0.0067253113,-0.032409668,0.008735657,0.03149414,0.027374268,0.032287598,0.05847168,0.049621582,-0.026992798,-0.022827148,0.034362793,-0.009460449,0.053985596,0.09906006,-0.037994385,-0.050079346,-0.046173096,-0.0033054352,-0.0034923553,-0.049224854,0.022125244,-0.054504395,0.0914917,0.045166016,-0.07623291,-0.020965576,-0.019836426,0.06463623,-0.05343628,-0.075805664,0.030654907,-0.03942871,0.008415222,0.059020996,0.05831909,-0.043182373,-0.0033016205,-0.0101623535,-0.01727295,0.043304443,-0.025985718,0.036956787,0.12597656,0.01260376,-0.02178955,0.06817627,0.04650879,0.06750488,-0.03378296,-0.060791016,-0.065979004,-0.015975952,-0.023986816,0.06616211,0.06536865,-0.042877197,0.01171875,0.023971558,0.049560547,-0.018753052,-0.025604248,0.01777649,-0.015617371,0.008026123,-0.01965332,0.020706177,-0.059906006,0.00932312,0.04107666,-0.022384644,0.021621704,0.107666016,0.032836914,0.04849243,-0.055145264,0.021530151,-0.069885254,0.0024223328,-0.016036987,0.032989502,-0.044708252,-0.026153564,-0.109375,0.021224976,0.042175293,-0.002105713,-0.0036354065,0.0914917,0.061645508,-0.029388428,-0.015281677,0.029342651,-0.03677368,-0.059295654,0.04248047,0.015602112,-0.070373535,0.035858154,0.038208008,0.015113831,-0.0058250427,-0.028701782,-0.12963867,-0.037963867,0.040039062,0.05255127,-0.04864502,-0.04171753,-0.08166504,0.09875488,0.06213379,0.09832764,0.0013656616,-0.06137085,-0.067871094,-0.030151367,-0.062194824,-0.03591919,-0.06970215,-0.117126465,0.0008702278,0.010025024,-0.111816406,0.022247314,0.11315918,0.0368042,0.06640625,-0.04977417,0.05178833,-0.08898926,-0.0057907104,-0.015174866,-0.08856201,-0.08074951,-0.010353088,-0.04095459,-0.06512451,0.071899414,0.06976318,-0.043518066,-0.038757324,-0.016677856,0.04196167,0.056121826,-0.02180481,-0.07788086,0.029876709]'),
	(1589726441275129911, 1589726369682554887, 1589726369682554885, B'010011000100110011011110000110001100010010000010011111001000100011110101101011111010100110111100011000001001101001000101100111010111111000101101010010110001010000000111010010010110011111001001100100100110111110100100001011001000010111000011001011001100100010110011111101001111001001011001000100011111110100001101101010100001001011100111000111011110101001001110010101001010101001110010000010001000010100100111110010111010001100001100111010110011110011110011011011011010011001001101001100110010100110100100011001101111101010101010100100100000111100101100110000101011000010011011110011010110001110011110011001101011110100110111010111111010010001010000100111011101100001001011110100000011010001101111001010110011111110000000100101101111101011001000011010001111110110100101', '[-0.044677734,0.00642395,-0.043182373,-0.008354187,0.04525757,0.0039749146,-0.09124756,0.054016113,0.019821167,0.041931152,-0.0042152405,-0.020645142,-0.061645508,0.020431519,-0.07116699,-0.038360596,-0.002658844,-0.108947754,0.072387695,0.0015859604,0.0385437,-0.042175293,0.08721924,-0.029907227,-0.044067383,-0.07165527,-0.00087690353,0.0059013367,-0.113708496,-0.11755371,-0.02078247,0.03591919,0.060028076,0.039611816,0.013580322,0.02670288,0.06021118,-0.01084137,0.04135132,-0.0038375854,0.026473999,0.012870789,0.048614502,0.04522705,0.0006799698,0.031097412,-0.013435364,0.0053138733,-0.054718018,0.023254395,-0.008644104,0.0009675026,0.038269043,-0.022964478,0.05215454,-0.068115234,-0.014801025,-0.00033259392,-0.0013093948,-0.0031776428,0.0034713745,0.0060691833,-0.1496582,-0.026535034,0.030395508,-0.0039863586,-0.026885986,-0.0234375,0.019439697,0.010749817,-0.039215088,-0.004501343,0.013397217,-0.008880615,0.020690918,0.0032997131,0.017044067,0.072509766,-0.0011415482,0.008255005,0.045410156,0.053222656,0.015510559,-0.007282257,0.0062217712,0.019363403,0.024612427,-0.0063476562,-0.042022705,-0.032928467,0.052612305,0.04248047,0.056640625,-0.018066406,0.023208618,0.10443115,-0.02319336,-0.0927124,0.040863037,0.17199707,0.035186768,-0.0413208,0.042785645,-0.041748047,-0.087402344,0.00983429,0.021499634,0.031158447,-0.037841797,-0.0064353943,0.022567749,-0.02230835,-0.086242676,-0.057434082,0.020767212,0.0096206665,0.019973755,0.012001038,0.03366089,0.057800293,0.04309082,0.005329132,0.022155762,-0.056549072,0.0051727295,-0.05819702,-0.05206299,0.09643555,0.026306152,-0.07495117,-0.06137085,0.045166016,-0.009300232,-0.028625488,-0.06982422,-0.040527344,0.04336548,-0.03366089,-0.042114258,-0.09527588,0.08215332,-0.07928467,-0.10296631,0.023635864,-0.057922363,0.0541687,-0.025421143,-0.055389404,0.01651001,0.12719727,0.11224365,-0.048614502,0.06732178,0.036956787,-0.05886841,-0.024978638,0.107299805,0.031707764,0.08898926,0.023864746,0.0033397675,0.0181427,0.019363403,-0.004589081,0.005970001,0.0027446747,0.033691406,-0.019454956,0.07147217,-0.002626419,-0.009651184,0.008476257,-0.01210022,0.058563232,0.031311035,0.01902771,0.13391113,0.05822754,-0.062316895,-0.017059326,-0.031433105,-0.00024461746,0.018493652,0.03640747,0.018859863,-0.05999756,0.05496216,0.0067481995,0.041931152,0.076049805,-0.048614502,0.015548706,0.054595947,-0.060668945,0.024520874,-0.03375244,-0.019943237,-0.0067443848,-0.048034668,-0.02330017,-0.030532837,-0.016921997,-0.09063721,-0.0062675476,0.021438599,-0.082458496,0.048950195,-0.006542206,0.0010108948,-0.043182373,-0.0012378693,-0.047912598,0.0066184998,0.06604004,-0.016143799,0.043884277,-0.04260254,0.040100098,-0.01725769,-0.05697632,-0.005241394,0.040252686,-0.016052246,-0.11883545,-0.08459473,0.052612305,-0.0736084,0.026519775,0.026168823,0.049438477,-0.034240723,1.9490719e-05,0.07305908,0.10064697,-0.07421875,-0.031799316,-0.0021419525,0.012420654,-0.06378174,0.003479004,-0.034606934,-0.06591797,-0.014305115,-0.0021820068,0.020629883,0.05355835,0.053253174,0.10559082,-0.08514404,0.062805176,-0.0071372986,-0.11828613,-0.0635376,-0.095458984,0.061157227,0.050354004,-0.03451538,0.07733154,-0.0024681091,0.009117126,0.029937744,-0.07647705,0.012504578,-0.07019043,0.10015869,-0.0079574585,0.044403076,0.03930664,0.003824234,-0.009506226,-0.030090332,-0.0362854,0.039398193,0.017242432,0.031433105,0.05807495,-0.021987915,-0.021606445,0.020263672,0.08416748,0.005180359,-0.03375244,-0.022460938,0.007419586,-0.051452637,-0.005619049,-0.04260254,-0.07312012,0.020950317,0.0073661804,0.019515991,0.052093506,0.09301758,0.036254883,0.029312134,-0.05505371,-0.10321045,-0.023864746,-0.012741089,0.04937744,-0.06719971,-0.0065574646,-0.017990112,0.039123535,0.023040771,0.012580872,0.058410645,0.08874512,0.11468506,-0.057037354,0.057373047,-0.0970459,0.053466797,0.018157959,-0.033721924,-0.010848999,-0.07562256,-0.01272583,-0.010391235,-0.15795898,0.03817749,-0.024215698,-0.051849365,0.058746338,0.012641907,0.039520264,-0.022262573,0.048339844,-0.0021915436,0.0725708,-0.0049476624,-0.011566162,-0.068725586,-0.027435303,0.047424316,-0.05529785,-0.07861328,0.08843994,-0.042907715,-0.0848999,-0.029327393,0.06402588,0.01259613,-0.073791504,0.06616211,-0.088378906,-0.021133423,0.028884888,-0.09893799,0.0519104,-0.043182373,-0.054107666,0.03564453,-0.05429077,-0.04849243,0.013122559,0.036224365,0.08105469,0.013160706,-0.10321045,0.046447754,0.10284424,-0.018951416,0.13745117,-0.02986145,-0.009933472,-0.035369873,0.032684326,0.055786133,0.029678345,-0.025665283,-0.0287323,-0.013031006,0.033294678,0.0335083,0.05807495,-0.010627747,-0.011131287,0.05822754,-0.008384705,0.022964478,-0.037139893,0.039031982,0.031173706]'),
	(1589726441275129912, 1589726369682554887, 1589726369682554885, B'100001001110001111011111010110100110101010000010011011001100101100110001001111010110011111100000001101000000011111100111000101010111110011111001010101001000111000000010110011010100000001111010011100100110111110101111010011011000101101110100101010110110100010010001100000011010001001100001010100010111101010111101111001111101000110101011000110001100001100111100010100100100010011100001100110111001110010001111110101110000100001111000100101110011011111100100110001010111100000100101100011110010011000100000100011001101100100001100000110100001110000011101100000101101100001000011010011111001001110110010110100011011100111011010011000111011001011111001111010011100100000111111101001010101011100111000011001001100101010011111110111011110100001001010111000000100001110011001', '[0.028213501,0.03149414,-0.004386902,0.070251465,-0.02027893,0.032684326,-0.10406494,-0.021865845,0.038604736,0.11328125,0.013114929,-0.038726807,0.0064697266,0.032043457,-0.025375366,-0.004459381,-0.04510498,0.030853271,-0.005657196,0.07324219,-0.04727173,0.010482788,-0.029571533,-0.04446411,-0.02357483,-0.020141602,0.0022182465,-0.04135132,-0.0055389404,-0.12060547,-0.0063667297,0.003255844,0.09942627,-0.0059509277,0.04168701,0.022720337,0.00969696,0.036834717,-0.052581787,-0.06939697,-0.084106445,0.03778076,0.07128906,0.055999756,0.00843811,-0.023452759,0.02748108,-0.07885742,0.07366943,-0.028808594,-0.052581787,0.010910034,-0.033325195,0.068481445,-0.047912598,0.08154297,0.040618896,0.015289307,-0.057739258,0.031219482,0.064697266,0.072509766,-0.10668945,0.07086182,-0.06970215,-0.00019395351,-0.014022827,0.03805542,-0.039733887,0.054992676,-0.043823242,0.046417236,-0.043884277,0.01777649,0.1616211,0.05456543,-0.008987427,-0.057495117,0.032684326,0.0075569153,-0.033996582,-0.004257202,-0.029220581,-0.0067367554,-0.08111572,0.034576416,0.0029525757,0.00022351742,-0.07513428,-0.09442139,0.050231934,0.0020370483,0.05319214,-0.043640137,0.04034424,-0.054351807,0.00044989586,-0.06536865,0.096069336,0.13183594,0.029937744,0.051483154,0.037841797,0.023086548,0.0024986267,-0.075927734,0.082336426,0.014541626,0.07495117,-0.051330566,-0.06341553,-0.05883789,-0.011856079,-0.04852295,0.04562378,-0.043670654,0.04421997,0.0748291,0.083862305,0.046813965,0.046203613,0.02420044,0.037139893,-0.05319214,0.019851685,-0.114746094,0.0056915283,0.087524414,0.074279785,-0.042236328,0.021362305,0.08477783,0.056274414,0.06652832,0.046783447,0.036712646,0.01197052,0.045196533,0.025619507,-0.0013065338,-0.027877808,0.047180176,0.012916565,0.029449463,-0.05419922,-0.013839722,-0.056640625,-0.032440186,-0.105407715,0.08807373,0.015388489,-0.0128479,0.075927734,-0.007171631,-0.00982666,-0.056549072,-0.0028820038,0.014251709,0.007381439,-0.030639648,-0.08898926,0.067871094,0.008491516,-0.039764404,-0.023849487,-0.017974854,-0.011108398,-0.030929565,-0.02029419,0.026168823,0.064331055,-0.010070801,0.028839111,0.05303955,0.048095703,-0.031921387,0.022247314,0.058380127,-0.08618164,0.0141067505,-0.09039307,0.0072250366,-0.0098724365,-0.0040779114,-0.057525635,0.00945282,0.09423828,0.012184143,0.1171875,0.095336914,0.05291748,0.0007138252,-0.001408577,-0.026428223,-0.0725708,-0.07824707,0.026245117,-0.13696289,-0.10986328,-0.054748535,-0.03817749,-0.0015630722,-0.0042648315,-0.010803223,0.04083252,-0.019805908,-0.02619934,0.026290894,-0.057647705,-0.05029297,-0.03363037,-0.012939453,-0.050720215,-0.098083496,0.029586792,0.07495117,0.014083862,-0.011268616,-0.050201416,0.043945312,0.029953003,-0.044830322,0.034454346,-0.118774414,0.0075263977,-0.10571289,-0.07550049,0.038360596,0.061767578,-0.02204895,-0.05432129,-0.0060157776,0.07946777,0.036193848,-0.05328369,0.0027503967,0.056732178,-0.012542725,0.009338379,0.016921997,0.040771484,-0.09899902,-0.055755615,0.095703125,-0.0005207062,0.011260986,-0.037902832,0.00095939636,0.011512756,0.061676025,0.008430481,-0.048095703,-0.08502197,0.04272461,-0.03463745,0.017990112,-0.035247803,0.043640137,0.053009033,-0.028411865,0.08099365,-0.0357666,-0.15002441,0.023269653,0.0046844482,0.011276245,-0.070495605,0.044189453,0.018157959,-0.03125,0.007041931,-0.091918945,0.031311035,-0.005016327,-0.037078857,-0.03668213,0.042419434,-0.097473145,0.013938904,0.0869751,0.0036087036,-0.039276123,0.099243164,0.05822754,0.03933716,0.0209198,0.047668457,0.023483276,-0.0023841858,0.036895752,-0.019302368,0.11303711,-0.08337402,-0.022537231,-0.054351807,0.01776123,0.033294678,0.11303711,-0.03353882,0.056610107,0.08129883,-0.05734253,-0.11578369,-0.015975952,0.019012451,-0.013328552,0.018432617,0.019485474,0.02609253,-0.031036377,-0.003921509,-0.033081055,0.02293396,-0.008087158,0.036468506,0.025024414,0.061157227,-0.087646484,0.0491333,-0.12658691,-0.029022217,-0.048065186,-0.005973816,0.0014104843,-0.03817749,-0.08483887,-0.009460449,0.045013428,0.0022277832,-0.018997192,-0.00090551376,-0.024795532,0.015327454,-0.03866577,0.015975952,0.030288696,-0.051635742,-0.040740967,-0.045013428,-0.020233154,0.042510986,-0.0021152496,0.0140686035,-0.008918762,0.034423828,0.08087158,-0.018173218,0.01474762,-0.0335083,-0.0020961761,0.048217773,0.012901306,-0.068359375,-0.037628174,0.03451538,-0.0023117065,0.054779053,-0.074157715,0.0030269623,-0.05255127,-0.011276245,-0.040374756,0.027786255,0.04788208,0.010475159,0.0016679764,0.016586304,0.041870117,-0.033813477,0.04437256,0.01876831,0.011688232,0.042877197,-0.018081665,0.052124023,-0.011749268,0.039367676,-0.022872925,-0.05441284,0.025115967,-0.0579834,0.02279663,-0.0715332,-0.013183594]'),
	(1589726441275129913, 1589726369682554887, 1589726369682554885, B'101110001101110111001010000110011110100011010000010110001110001101110100101100100100011101101100011111001000011001010101011110110001111010111100111001011101101100000011010010010110011101101101001110101110111011101000010011111010100100100000101011010101101110111111111000001110111001100000010010011111100010101101100100100001001111000011001010001010001111101110111010000000110001110011111110111001000001111100100000100001111101111110101000010011000011001110011111000010001110000100101010100001011111001110111010011111110000101001010110100000110101111010111000100111010011001001010011110001010110001110010011001011111000100111110100111000000011110110000011010001100011010011100100011000111010111011100101011100001111001011001101010110100111001010011001010011110010010101', '[0.023498535,0.030136108,-0.06762695,0.031677246,-0.016906738,-0.012573242,-0.11419678,-0.053466797,0.0009741783,0.044830322,0.006706238,0.06781006,0.026062012,-0.015960693,0.0803833,-0.034454346,0.0035514832,-0.07977295,0.051605225,0.06762695,-0.002796173,-0.04071045,-0.013427734,0.040100098,0.018692017,0.01701355,0.074523926,-0.033111572,0.04574585,0.07086182,0.005443573,0.0064849854,0.07147217,-0.031066895,0.06341553,0.06439209,0.05529785,-0.034179688,-0.0625,-0.0079574585,-0.08203125,-0.00029492378,-0.004673004,-0.05706787,0.044036865,0.07183838,-0.07623291,0.04550171,-0.10070801,-0.012580872,-0.03567505,-0.02407837,-0.0034599304,-0.009498596,-0.00881958,0.049560547,0.034088135,0.02558899,0.024658203,-0.03451538,0.04208374,0.066223145,-0.09069824,0.0031108856,-0.053375244,0.09124756,0.016784668,0.0071868896,-0.033233643,0.017684937,0.016845703,0.05026245,-0.028808594,-0.015434265,0.08483887,0.013748169,-0.044677734,0.026000977,0.036193848,-0.05441284,0.020370483,0.03729248,-0.07495117,0.04208374,-0.013343811,-0.0021018982,0.036102295,0.03100586,0.07501221,-0.043792725,0.072021484,-0.0036373138,-0.039794922,-0.045074463,-0.10064697,0.025909424,0.02998352,-0.02720642,0.07562256,0.121398926,-0.033569336,0.044677734,0.037353516,-0.10681152,-0.022338867,-0.036865234,0.011184692,-0.046142578,-0.002090454,0.039123535,-0.06347656,-0.054656982,-0.006137848,-0.015060425,-0.028259277,0.08526611,0.03567505,0.055267334,0.022277832,-0.06878662,0.025772095,-0.057495117,0.076293945,-0.009353638,0.029129028,-0.0063819885,-0.083618164,-0.008682251,0.035247803,-0.0947876,0.0103302,0.0036373138,0.03338623,-0.04373169,0.0748291,-0.052520752,0.08618164,0.028762817,0.033477783,-0.09075928,0.07409668,0.0053253174,-0.023468018,-0.04714966,0.05831909,0.016677856,-0.016036987,0.018707275,-0.050720215,-0.056732178,0.03540039,0.039794922,0.020309448,0.00894928,0.030441284,0.031677246,-0.0050964355,0.017288208,0.031951904,0.004322052,-0.012878418,0.008934021,-0.047210693,-0.02470398,-0.048736572,-0.05239868,0.010536194,-0.026351929,0.12512207,0.0049934387,-0.011558533,-0.07196045,0.076049805,-0.02772522,0.06732178,-0.01675415,0.1048584,-0.024887085,-0.017852783,0.019302368,0.08862305,0.05368042,0.08520508,0.0050354004,0.051818848,-0.06829834,0.05255127,0.012954712,0.012626648,0.004146576,-0.02973938,-0.018218994,0.026107788,-0.005519867,-0.04925537,-0.043395996,0.057403564,-0.09716797,0.022033691,-0.0077705383,-0.050201416,0.005432129,-0.105407715,0.04046631,0.057006836,0.025466919,0.007160187,0.028869629,0.05154419,0.0075187683,0.009025574,0.0357666,-0.02041626,-0.001832962,-0.0007915497,0.040649414,-0.00466156,0.02671814,-0.099487305,0.0038261414,0.034973145,0.05331421,0.016662598,-0.105651855,-0.025817871,-0.040252686,-0.099243164,-0.08514404,0.036712646,0.01675415,-0.030380249,-0.04345703,0.012367249,-0.016647339,-0.066833496,-0.072265625,0.07183838,-0.017089844,0.018112183,-0.00019228458,0.027313232,-0.029525757,0.033843994,0.05404663,0.026016235,0.024337769,-0.040771484,0.060943604,0.016021729,0.0149383545,0.1303711,-0.045135498,-0.033294678,-0.01966858,-0.028686523,-0.13146973,-0.03286743,0.08691406,0.012435913,0.007255554,0.07928467,-0.05340576,-0.1315918,-0.012329102,0.03555298,-0.067871094,-0.015975952,0.06793213,0.031021118,-0.016296387,-0.0602417,0.009284973,-0.03704834,-0.0035762787,-0.05923462,-0.017044067,0.018997192,0.019561768,0.09625244,0.09667969,-0.08013916,-0.06585693,-0.015777588,0.017745972,0.07702637,-0.107543945,0.0061683655,-0.0053710938,0.030715942,0.0340271,-0.0541687,0.01247406,0.060546875,0.0317688,-0.054260254,0.008781433,-0.013038635,-0.005264282,-0.011528015,0.0037326813,0.0061950684,0.0541687,0.064453125,-0.06829834,-0.05328369,0.042541504,-0.037506104,-0.030532837,0.012718201,0.032073975,0.02659607,-0.024841309,0.07183838,-0.06732178,-0.04058838,0.017700195,0.06640625,0.04397583,0.0914917,-0.13171387,0.035583496,0.017364502,-0.008018494,0.057891846,0.018035889,-0.12182617,-0.042022705,0.0033493042,0.06567383,0.03540039,0.00806427,0.0064735413,-0.0021343231,-0.052001953,0.007545471,-0.064697266,-0.07928467,0.034362793,-0.05178833,-0.078308105,0.119384766,-0.038024902,-0.016555786,-0.0031108856,0.016815186,0.03375244,-0.005744934,0.047729492,-0.050048828,0.010765076,-0.10089111,-0.049102783,-0.030380249,-0.061920166,0.045837402,-0.04598999,-0.07519531,-0.0040359497,0.0069122314,-0.0769043,0.016571045,0.024093628,0.0231781,0.059906006,0.04449463,-0.042907715,-0.0017137527,-0.004245758,-0.004711151,-0.027435303,-0.14294434,-0.046325684,0.018615723,0.046142578,0.10827637,0.0579834,-0.037261963,-0.024520874,-0.018417358,0.021347046,0.033721924,0.05517578,-0.17504883,0.08502197]'),
	(1589726441275129914, 1589726369682554888, 1589726369682554885, B'001111000100110111011010101010001010111011101010011100100100100111100101010001100010111001010101111101101110011010101110010010000000111001100100111110000100000110100010110100110000101000101110000010111011111001010001101001101000011001000110011100001101000011100000100001110010101101010001010000001111100100000001110100000000000111000011100101111011101111011010111010010000100010000101011100101000000001001001100011011111101011110111011011101010101110110110011011110111001011000000010001100000010101101011011000011111111001101101011101101001110011010101111000111111011000001111010001011111100000110000101010001011011110111101110111111001101001110000111011000101100100001000111000011001000001101010001001010010010100100101000101001111101110111110010101100110000000100101', '[-0.07562256,0.045074463,-0.017303467,0.038391113,-0.033325195,-0.017669678,-0.037902832,0.053710938,0.021743774,0.12023926,-0.056793213,0.021438599,0.08392334,0.0047569275,-0.04147339,-0.024505615,0.030944824,-0.004589081,0.053466797,0.12023926,0.051208496,-0.06945801,0.032592773,0.011528015,0.06628418,0.07141113,-0.04763794,-0.025970459,0.0065727234,-0.004169464,0.06762695,0.031982422,0.079956055,0.009643555,0.033843994,0.03829956,-0.03540039,0.043823242,-0.023071289,0.05316162,0.011543274,0.08886719,0.003730774,-0.009140015,0.021865845,-0.0670166,-0.029266357,0.041992188,-0.008934021,0.04449463,-0.09625244,-0.021987915,0.02848816,-0.016662598,-0.07763672,-0.031051636,0.056884766,-0.028274536,-0.03363037,-0.029251099,0.05621338,-0.052612305,0.02218628,-0.04006958,-0.038085938,-0.07489014,-0.036590576,-0.027175903,0.056030273,-0.0036449432,-0.027008057,-0.020614624,0.03591919,0.027694702,0.055847168,0.013397217,0.08465576,0.0009150505,-0.040802002,-0.09222412,0.064941406,-0.010604858,0.04522705,-0.06713867,0.056732178,0.07684326,0.13232422,0.059814453,0.07989502,-0.10699463,0.07940674,-0.0038394928,0.050872803,-0.039398193,0.036834717,0.062072754,-0.019515991,-0.06414795,0.047943115,0.0031051636,0.1038208,-0.066589355,0.07800293,-0.029434204,-0.025238037,-0.04449463,0.021743774,0.08294678,-0.05758667,-0.06713867,-0.019973755,0.043792725,-0.03503418,0.028656006,-0.017471313,-0.045410156,0.017211914,0.051483154,0.009727478,0.0569458,-0.0032405853,0.016860962,-0.024047852,-0.066711426,-0.054901123,0.039093018,-0.01789856,-0.051574707,-0.01486969,0.024307251,-0.062316895,-0.084228516,-0.0068855286,0.088256836,0.047607422,0.002822876,0.08416748,0.072631836,0.02331543,-0.013824463,-0.048797607,0.043792725,0.006767273,0.0023899078,-0.03994751,0.13122559,-0.07751465,0.024597168,0.03894043,0.002002716,-0.005367279,-0.12072754,0.07092285,0.027954102,-0.062194824,0.046936035,0.006965637,0.02609253,0.08337402,0.028381348,0.0015611649,-0.07421875,-0.025634766,-0.06567383,-0.022369385,-0.04711914,0.018417358,-0.0647583,-0.12609863,0.015975952,0.039367676,0.023605347,-0.026428223,0.030303955,0.061157227,0.00818634,-0.010223389,-0.013290405,-0.019119263,0.01600647,-0.05053711,0.0056648254,-0.0011091232,-0.04852295,0.032165527,-0.04196167,-0.002368927,-0.03366089,-0.05731201,-0.056152344,-0.039001465,-0.06286621,0.044708252,-0.009544373,0.035888672,-0.034484863,-0.024734497,-0.016586304,-0.03326416,-0.009109497,0.042541504,0.121398926,-0.02998352,0.044952393,0.06347656,0.026245117,-0.024642944,0.016448975,0.0793457,0.029281616,0.028305054,-0.017501831,0.07507324,0.053009033,0.065979004,0.05783081,0.031036377,0.006767273,-0.0039138794,-0.06341553,-0.018875122,0.0028266907,-0.028656006,-0.03552246,-0.096069336,0.03894043,-0.04953003,0.033294678,-0.009216309,0.037475586,-0.089782715,-0.036132812,0.039215088,-0.07336426,0.027618408,-0.028503418,0.08380127,-0.0034275055,-0.023773193,0.034240723,-0.042877197,-0.06640625,-0.016571045,-0.03503418,0.033111572,0.0071105957,-0.024459839,0.060668945,-0.0546875,-0.011230469,0.015052795,-0.09631348,0.018341064,0.0082092285,-0.0814209,-0.10620117,0.038879395,-0.0014486313,0.0036144257,-0.012649536,-0.0082092285,-0.08856201,-0.12609863,-0.010444641,0.034332275,-0.053375244,-0.040863037,0.08294678,0.0005784035,-0.01777649,0.04348755,-0.02368164,0.055664062,0.058776855,0.046875,0.014770508,0.056396484,0.02607727,0.06286621,0.0690918,-0.06427002,-0.04449463,0.0067214966,-0.028335571,-0.029922485,0.05480957,-0.01108551,0.06542969,-0.0038452148,-0.020950317,0.022155762,0.009918213,0.0020980835,-0.04473877,-0.068115234,0.030548096,-0.019821167,-0.031982422,0.023834229,0.07543945,-0.009353638,-0.012313843,0.05493164,-0.009407043,0.036499023,-0.047607422,0.054351807,-0.046325684,0.030776978,-0.11224365,-0.0135650635,-0.0019330978,-0.0035934448,-0.0016899109,-0.019332886,0.021743774,0.117126465,0.048980713,0.054382324,-0.06793213,0.08343506,-0.054260254,0.00012469292,0.0011978149,-0.026641846,-0.060943604,-0.034576416,-0.02671814,0.058929443,0.034973145,0.08929443,-0.0031833649,-0.06732178,0.0024681091,-0.07305908,0.022903442,0.090026855,0.08459473,0.03225708,-0.02470398,0.0045776367,0.14208984,0.06732178,0.013023376,0.008255005,-0.022872925,0.0035648346,0.11303711,-0.008834839,0.019989014,-0.06335449,-0.1385498,-0.002937317,-0.09820557,-0.0513916,0.051696777,-0.040252686,0.02784729,-0.012809753,-0.047607422,0.10900879,0.0112838745,-0.0680542,0.009101868,-0.023132324,-0.09222412,-0.08831787,-0.02961731,0.012306213,-0.08843994,-0.034301758,-0.025817871,-0.030700684,-0.015388489,0.00705719,0.01374054,-0.052490234,-0.03074646,-0.00059843063,-0.012435913,-0.08996582,-0.03451538,-0.08166504,-0.025177002]'),
	(1589726441275129916, 1589726369682554887, 1589726369682554885, B'100001001101000011110110010110011111100011001010011010011000001011010000001111001110111111100100110101101000010000001010001101010110011100111011001110000011100011111011101001001010010110010100110100100111100100110100100110111100111010111011101011000100100100110001100101110000001010011010111110011111110100010111001001101101100011100110000111001100101010001110100101010010101000100000110000000000100100100000101101111010100010001000000101101011010001100101001001010001100100000100111001011010100100111101110001001001101100111000010101100011010100100101000011101011100001001000011011001100001010000110001001101111100111010011010001011111110000001000100010011100110000000000110010001110011001111110011011001010101000000010100111111111010111001010011100000111000010100100', '[-0.076049805,0.028625488,-0.029403687,0.027404785,0.05215454,0.03668213,-0.05633545,0.048980713,0.010856628,-0.0071372986,0.03378296,-0.039001465,-0.02734375,-0.036254883,-0.03338623,-0.1015625,0.01600647,0.0013360977,0.0073623657,-0.044525146,0.044555664,0.02696228,0.058166504,-0.025314331,-0.059814453,0.00018370152,-0.03652954,-0.036071777,-0.032806396,-0.10882568,0.021820068,0.055480957,-0.051879883,0.037261963,0.022583008,-0.000749588,0.01159668,-0.023361206,-0.052368164,-0.027435303,0.0026950836,0.027252197,-0.008506775,0.055511475,-0.019332886,-0.06750488,-0.009567261,-0.07171631,-0.082092285,0.027175903,-0.053833008,-0.018951416,-0.035095215,-0.10235596,0.024017334,0.07183838,0.06201172,0.052246094,0.029067993,0.01461792,0.07128906,0.04638672,-0.1583252,0.10571289,0.010253906,0.002691269,0.027359009,0.093566895,0.044952393,-0.022766113,-0.114990234,-0.013687134,0.0017614365,0.038360596,0.07269287,-0.018005371,-0.048034668,0.056640625,-0.07684326,-0.060516357,0.04458618,0.0031719208,0.040771484,0.030075073,0.0748291,-0.002653122,-0.029464722,-0.05596924,-0.02696228,-0.015380859,0.007080078,-0.11956787,-0.014709473,-0.020233154,-0.032989502,0.09265137,0.016525269,-0.034210205,0.116760254,0.085998535,-0.09289551,-0.04736328,0.044769287,0.040405273,-0.031951904,-0.08514404,0.07330322,-0.021133423,0.0848999,-0.015266418,-0.017089844,-0.017349243,-0.023635864,-0.09240723,0.034484863,-0.033599854,-0.02734375,-0.051239014,0.052612305,0.084350586,0.02557373,0.007888794,0.0021953583,0.0181427,0.010887146,-0.121276855,-0.019134521,0.0236969,0.057678223,-0.03326416,0.0033016205,0.06707764,-0.023391724,-0.065979004,0.085632324,0.01701355,-0.12402344,-0.0079422,-0.0067634583,0.011207581,-0.061523438,-0.020401001,-0.07019043,-0.02204895,-0.060058594,0.0715332,-0.0009174347,-0.024749756,0.04788208,0.1361084,0.07080078,-0.05709839,0.0015039444,0.11273193,0.011329651,0.06781006,0.086242676,-0.022598267,0.028305054,-0.03503418,-0.075927734,0.018707275,0.033050537,0.042663574,-0.0758667,-0.0011348724,0.024658203,-0.051940918,-0.027633667,0.018218994,0.04309082,-0.036590576,0.01386261,0.060821533,0.023986816,-0.008033752,0.13476562,0.011512756,-0.062347412,-0.011512756,0.14807129,0.058776855,-0.023117065,0.032836914,-0.12445068,0.06048584,0.0007405281,-0.0068969727,0.03717041,0.14758301,-0.02230835,-0.00014603138,0.055145264,-0.034729004,-0.08557129,-0.042266846,0.09246826,-0.01802063,-0.08880615,-0.068237305,-0.020355225,-0.012008667,0.025558472,-0.053009033,0.039916992,-0.019378662,-0.08337402,-0.011116028,0.006652832,-0.045654297,-0.03994751,-0.10626221,-0.022613525,-0.02078247,0.021362305,0.06933594,-0.00409317,-0.05380249,-0.009208679,0.0003607273,-0.019805908,0.00038552284,0.030258179,-0.06939697,0.08905029,0.0039520264,-0.052612305,0.044281006,0.008552551,0.033721924,-0.02079773,-0.009208679,0.02609253,0.05126953,-0.065979004,0.016281128,0.0758667,-0.046173096,0.0027942657,-0.025146484,0.020462036,-0.051818848,0.016143799,0.03414917,-0.05291748,-0.012886047,0.03378296,-0.004486084,0.029769897,-0.036254883,-0.035125732,0.0051460266,-0.039916992,0.0184021,0.1060791,0.060760498,-0.06573486,-0.058441162,-0.03881836,-0.042938232,0.08465576,0.042816162,0.01285553,-0.01159668,0.06994629,0.047332764,-0.0054244995,-0.025314331,-0.0033035278,0.039367676,-0.021621704,-0.06640625,0.006046295,0.010482788,0.08312988,-0.021621704,0.032043457,-0.11218262,0.030166626,0.06665039,-0.0096206665,0.04598999,-0.03604126,0.0463562,-0.012031555,0.03778076,-0.0014228821,-0.04421997,-0.058135986,-0.05142212,-0.03164673,0.011100769,-0.09106445,0.017074585,-0.052764893,-5.3584576e-05,0.045288086,-0.0017976761,0.03338623,0.06567383,0.00032877922,-0.09136963,-0.113342285,0.005771637,0.07684326,-0.05368042,0.022766113,0.05078125,0.07507324,-0.075927734,-0.020462036,0.04296875,0.0016469955,0.026428223,0.051116943,-0.08270264,0.019638062,0.082458496,0.03125,-0.057922363,-0.020614624,-0.01739502,-0.03286743,-0.005012512,-0.019256592,0.11022949,-0.08355713,0.079711914,-0.031402588,0.0116119385,-0.022140503,-0.04196167,-0.061309814,0.02861023,0.0027217865,0.003124237,-0.006717682,0.085876465,0.0084991455,-0.0418396,0.0070724487,0.013893127,0.0056991577,-0.036010742,0.017303467,-0.034332275,-0.04348755,0.029022217,-0.016311646,-0.03253174,-0.007701874,0.04937744,0.04788208,0.034210205,0.028564453,0.02973938,0.029144287,0.032196045,0.0009379387,0.12597656,0.013595581,-0.034332275,-0.04876709,-0.014381409,-0.03552246,0.045410156,-0.003282547,0.04272461,0.026977539,0.032440186,0.0029582977,0.015609741,0.029907227,-0.014274597,0.008110046,0.061462402,-0.03161621,-0.05065918,0.031402588,-0.03100586,-0.073791504,0.02784729,0.04257202,0.048980713]'),
	(1589726441275129918, 1589726369682554887, 1589726369682554886, B'011101000101111110111011001110000101111101110010111110000001110000010110100101101101111111111111000000001000110101110100101101111101111111110010111111000111010101011111111101000010010011110101000110000000011011111010001010110101011011000001100111000101110101011111010011101111001111111010110100010001100110001101110100101110101101100010001111001000100110111001011110110010110001111011100100011111100100011110000010101001001111101101101010100110111000011001110111001010001000111111001110100010001100111010000010010010110110111101111000111010110100001101011001101100001011101001010011101101001001000001000010100101000001110110110110110110101111100001001011010001011001110010101100001101100000100000011100101001101100100111001100000010101011111100010001011100100000111101', '[0.023254395,0.015037537,0.030059814,0.048980713,0.015052795,-0.030654907,0.06008911,-0.050872803,-0.00067329407,-0.040863037,-0.017456055,-0.10479736,-0.07763672,-0.05078125,0.034301758,-0.06567383,0.16955566,-0.020477295,0.08477783,-0.01852417,-0.011734009,0.014923096,-0.024414062,0.07757568,0.1071167,0.0057029724,-0.0037517548,0.009460449,-0.05682373,0.002796173,0.017608643,0.010948181,0.013420105,-0.026519775,0.027511597,0.053833008,0.06970215,-0.017669678,0.038757324,0.020339966,0.04067993,-0.027450562,0.0074806213,-0.06298828,0.015563965,0.058563232,-0.094177246,0.038146973,-0.0058021545,0.061462402,-0.06298828,0.09576416,-0.031066895,-0.026687622,-0.022506714,0.075683594,-0.0024414062,-0.012687683,0.038879395,0.018569946,-0.015029907,-0.023849487,-0.018371582,0.035003662,-0.026519775,0.021118164,-0.03475952,0.012840271,-0.066101074,-0.019882202,0.030670166,0.011123657,-0.02015686,-0.035705566,0.047027588,0.01071167,-0.0009446144,0.0032978058,-0.081970215,0.06976318,-0.07861328,0.06829834,0.004337311,0.0021076202,-0.061523438,-0.0021648407,-0.009132385,0.066101074,0.06262207,-0.0037269592,-0.023544312,-0.0012187958,-0.055664062,0.078430176,0.03744507,-0.010887146,-0.019058228,-0.031555176,-0.013221741,0.097351074,0.011024475,-0.0054130554,-0.0013427734,-0.00092220306,0.007698059,-0.010543823,0.020004272,-0.024154663,0.008651733,0.01171875,-0.008262634,0.08355713,-0.012268066,-0.0440979,-0.09851074,0.024368286,0.04534912,-0.06567383,-0.00020873547,-0.017044067,0.0096588135,0.09899902,-0.10809326,-0.07098389,-0.078063965,-0.0038547516,0.0072364807,0.034118652,-0.10064697,-0.007282257,0.07611084,0.02609253,0.07110596,-0.01033783,0.059631348,-0.04864502,0.09674072,-0.029724121,0.047729492,-0.06604004,-0.018295288,0.031311035,-0.097839355,-0.09527588,0.06561279,0.01600647,-0.016525269,-0.062164307,-0.066345215,-0.07861328,-0.011764526,0.076049805,0.021759033,0.030273438,-0.04840088,-0.02658081,0.088012695,-0.012756348,0.056152344,0.039398193,-0.031799316,0.07055664,0.00097465515,-0.068359375,-0.06210327,-8.33869e-05,0.01725769,0.004463196,0.039093018,0.051727295,0.0003914833,0.012649536,-0.09765625,0.049316406,-0.023635864,0.024673462,0.04360962,0.080200195,0.048034668,-0.07543945,-0.078063965,-0.03640747,-0.043670654,-0.074401855,-0.03378296,-0.056671143,-0.045928955,-0.032989502,0.06311035,0.057647705,-0.016479492,-0.07458496,0.025497437,-0.017913818,-0.04019165,-0.015625,0.02923584,-0.036315918,0.05026245,-0.018722534,0.03475952,0.011894226,0.07324219,0.07861328,0.15710449,-0.03668213,0.051635742,0.017623901,0.07116699,0.08544922,0.03314209,-0.022888184,-0.08654785,0.045410156,-0.014434814,0.052703857,0.029907227,0.024490356,-0.050842285,0.012069702,-0.10021973,0.048095703,-0.052978516,-0.04949951,0.06201172,-0.068847656,-0.11694336,-0.004966736,0.017730713,-0.08111572,0.027648926,-0.00024485588,0.0036182404,0.02760315,-0.045715332,0.018188477,0.017089844,0.015670776,0.024917603,0.08300781,0.08337402,0.07757568,-0.033599854,0.06341553,-0.012908936,0.013427734,0.0010614395,-0.016860962,0.015670776,-0.008728027,0.024642944,-0.01033783,-0.026916504,-0.061798096,-0.0016822815,-0.057617188,0.08654785,0.018661499,0.017227173,0.0006656647,0.017944336,-0.103149414,0.016281128,0.010871887,0.080200195,-0.020889282,0.0011577606,-0.029632568,0.043914795,-0.005207062,0.002105713,-0.079956055,-0.07543945,-0.074401855,0.048461914,-0.012214661,0.058685303,0.012039185,-0.008087158,0.031173706,0.005176544,-0.05090332,0.07287598,-0.034118652,0.036743164,-0.04284668,0.005180359,0.00031590462,0.010757446,0.022018433,-0.012481689,-0.031951904,0.033599854,-0.04159546,-0.0007991791,0.020233154,0.03540039,-0.0635376,-0.072143555,0.09423828,0.009735107,0.004814148,-0.017303467,-0.113708496,-0.101745605,0.043792725,0.026763916,-0.005844116,-0.0022850037,-0.022369385,0.051635742,0.042114258,-0.029129028,0.0007200241,-0.013832092,-0.035186768,-0.0031833649,0.15075684,0.044799805,-0.049102783,0.039794922,-0.12188721,-0.08331299,0.044891357,-0.03024292,-0.024963379,0.000497818,-0.10601807,0.04385376,0.081604004,-0.042236328,0.015182495,0.0053215027,-0.05206299,-0.022567749,-0.028625488,-0.0418396,-0.062347412,-0.0022640228,-0.05569458,0.08062744,0.06112671,0.01586914,0.028427124,0.0071372986,-0.024139404,0.024093628,0.056884766,0.11248779,-0.05947876,-0.000890255,0.03567505,-0.08605957,-0.053741455,0.0181427,-0.08300781,-0.04699707,0.05722046,-0.0025310516,-0.02897644,-0.0002439022,-0.08746338,-0.019577026,0.014823914,0.048736572,-0.054504395,-0.089660645,0.002664566,-0.030380249,-0.05807495,-0.09338379,0.048980713,0.04675293,0.035858154,-0.006462097,-0.015266418,0.055145264,-0.0052719116,0.049316406,0.016174316,0.0574646,0.11779785,-0.13476562,0.017745972]');


--
-- Data for Name: verdicts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.verdicts VALUES
	(1, 5, 'outdated');


--
-- Name: account_consents_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.account_consents_id_seq', 1, true);


--
-- Name: account_links_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.account_links_id_seq', 1, true);


--
-- Name: account_offers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.account_offers_id_seq', 2, true);


--
-- Name: account_requests_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.account_requests_id_seq', 1, true);


--
-- Name: account_sign_ins_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.account_sign_ins_id_seq', 1, true);


--
-- Name: alert_notices_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.alert_notices_id_seq', 1, false);


--
-- Name: alerts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);


--
-- Name: answers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.answers_id_seq', 5, true);


--
-- Name: audit_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.audit_id_seq', 12, true);


--
-- Name: cleanups_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.cleanups_id_seq', 16, true);


--
-- Name: companion_consents_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.companion_consents_id_seq', 1, true);


--
-- Name: companion_notes_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.companion_notes_id_seq', 1, true);


--
-- Name: corpus_choices_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.corpus_choices_id_seq', 1, true);


--
-- Name: decisions_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.decisions_id_seq', 2, true);


--
-- Name: derived_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.derived_id_seq', 28, true);


--
-- Name: facts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.facts_id_seq', 3, true);


--
-- Name: given_wallets_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.given_wallets_id_seq', 1, true);


--
-- Name: ledger_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.ledger_id_seq', 46, true);


--
-- Name: mcp_keys_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.mcp_keys_id_seq', 1, true);


--
-- Name: mcp_secrets_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.mcp_secrets_id_seq', 1, true);


--
-- Name: mcp_tokens_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.mcp_tokens_id_seq', 1, true);


--
-- Name: notebook_entries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.notebook_entries_id_seq', 2, true);


--
-- Name: people_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.people_id_seq', 5, true);


--
-- Name: sandbox_files_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sandbox_files_id_seq', 3, true);


--
-- Name: sandbox_links_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sandbox_links_id_seq', 1, true);


--
-- Name: schedules_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.schedules_id_seq', 3, true);


--
-- Name: suggestion_offers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.suggestion_offers_id_seq', 1, false);


--
-- Name: suggestions_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.suggestions_id_seq', 1, true);


--
-- Name: account_consents account_consents_person_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_consents
    ADD CONSTRAINT account_consents_person_id_key UNIQUE (person_id);


--
-- Name: account_consents account_consents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_consents
    ADD CONSTRAINT account_consents_pkey PRIMARY KEY (id);


--
-- Name: account_links account_links_email_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_links
    ADD CONSTRAINT account_links_email_key UNIQUE (email);


--
-- Name: account_links account_links_person_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_links
    ADD CONSTRAINT account_links_person_id_key UNIQUE (person_id);


--
-- Name: account_links account_links_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_links
    ADD CONSTRAINT account_links_pkey PRIMARY KEY (id);


--
-- Name: account_offers account_offers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_offers
    ADD CONSTRAINT account_offers_pkey PRIMARY KEY (id);


--
-- Name: account_requests account_requests_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_requests
    ADD CONSTRAINT account_requests_pkey PRIMARY KEY (id);


--
-- Name: account_sign_ins account_sign_ins_digest_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_sign_ins
    ADD CONSTRAINT account_sign_ins_digest_key UNIQUE (digest);


--
-- Name: account_sign_ins account_sign_ins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_sign_ins
    ADD CONSTRAINT account_sign_ins_pkey PRIMARY KEY (id);


--
-- Name: accounts accounts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (platform, id);


--
-- Name: alert_notices alert_notices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_notices
    ADD CONSTRAINT alert_notices_pkey PRIMARY KEY (id);


--
-- Name: alerts alerts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);


--
-- Name: answered answered_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.answered
    ADD CONSTRAINT answered_pkey PRIMARY KEY (message_id);


--
-- Name: answers answers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (id);


--
-- Name: approvals approvals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (derived_id);


--
-- Name: ask_closings ask_closings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_closings
    ADD CONSTRAINT ask_closings_pkey PRIMARY KEY (message_id, person_id);


--
-- Name: ask_notices ask_notices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_notices
    ADD CONSTRAINT ask_notices_pkey PRIMARY KEY (message_id, person_id);


--
-- Name: ask_subscribers ask_subscribers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_subscribers
    ADD CONSTRAINT ask_subscribers_pkey PRIMARY KEY (person_id);


--
-- Name: asks asks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asks
    ADD CONSTRAINT asks_pkey PRIMARY KEY (message_id, assignee_id);


--
-- Name: audit audit_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);


--
-- Name: backed_up backed_up_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.backed_up
    ADD CONSTRAINT backed_up_pkey PRIMARY KEY (only_row);


--
-- Name: channels channels_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.channels
    ADD CONSTRAINT channels_pkey PRIMARY KEY (id);


--
-- Name: cleanups cleanups_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cleanups
    ADD CONSTRAINT cleanups_pkey PRIMARY KEY (id);


--
-- Name: companion_cleared companion_cleared_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_cleared
    ADD CONSTRAINT companion_cleared_pkey PRIMARY KEY (channel_id);


--
-- Name: companion_consents companion_consents_person_id_server_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_consents
    ADD CONSTRAINT companion_consents_person_id_server_id_key UNIQUE (person_id, server_id);


--
-- Name: companion_consents companion_consents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_consents
    ADD CONSTRAINT companion_consents_pkey PRIMARY KEY (id);


--
-- Name: companion_notes companion_notes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_notes
    ADD CONSTRAINT companion_notes_pkey PRIMARY KEY (id);


--
-- Name: companion_shadows companion_shadows_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_shadows
    ADD CONSTRAINT companion_shadows_pkey PRIMARY KEY (derived_id);


--
-- Name: companion_summaries companion_summaries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_summaries
    ADD CONSTRAINT companion_summaries_pkey PRIMARY KEY (derived_id);


--
-- Name: corpus_choices corpus_choices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_choices
    ADD CONSTRAINT corpus_choices_pkey PRIMARY KEY (channel_id);


--
-- Name: corpus_clearing corpus_clearing_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_clearing
    ADD CONSTRAINT corpus_clearing_pkey PRIMARY KEY (channel_id);


--
-- Name: corpus_progress corpus_progress_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_progress
    ADD CONSTRAINT corpus_progress_pkey PRIMARY KEY (channel_id);


--
-- Name: corpus_sizes corpus_sizes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_sizes
    ADD CONSTRAINT corpus_sizes_pkey PRIMARY KEY (channel_id);


--
-- Name: corpus_unchecked corpus_unchecked_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_unchecked
    ADD CONSTRAINT corpus_unchecked_pkey PRIMARY KEY (channel_id);


--
-- Name: decision_marks decision_marks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decision_marks
    ADD CONSTRAINT decision_marks_pkey PRIMARY KEY (message_id, person_id);


--
-- Name: decision_proposals decision_proposals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decision_proposals
    ADD CONSTRAINT decision_proposals_pkey PRIMARY KEY (message_id, proposal_id);


--
-- Name: decisions decisions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (id);


--
-- Name: deleted_channels deleted_channels_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deleted_channels
    ADD CONSTRAINT deleted_channels_pkey PRIMARY KEY (id);


--
-- Name: deleted_messages deleted_messages_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deleted_messages
    ADD CONSTRAINT deleted_messages_pkey PRIMARY KEY (id);


--
-- Name: derived derived_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.derived
    ADD CONSTRAINT derived_pkey PRIMARY KEY (id);


--
-- Name: embedding_model embedding_model_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.embedding_model
    ADD CONSTRAINT embedding_model_pkey PRIMARY KEY (only_row);


--
-- Name: erasures erasures_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (account_id);


--
-- Name: facts facts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (id);


--
-- Name: floors floors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.floors
    ADD CONSTRAINT floors_pkey PRIMARY KEY (channel_id);


--
-- Name: fun_consents fun_consents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fun_consents
    ADD CONSTRAINT fun_consents_pkey PRIMARY KEY (person_id, server_id);


--
-- Name: given_wallets given_wallets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.given_wallets
    ADD CONSTRAINT given_wallets_pkey PRIMARY KEY (id);


--
-- Name: helpdesk_posts helpdesk_posts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.helpdesk_posts
    ADD CONSTRAINT helpdesk_posts_pkey PRIMARY KEY (id);


--
-- Name: helpdesk_solutions helpdesk_solutions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.helpdesk_solutions
    ADD CONSTRAINT helpdesk_solutions_pkey PRIMARY KEY (message_id);


--
-- Name: helpdesk_solutions helpdesk_solutions_post_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.helpdesk_solutions
    ADD CONSTRAINT helpdesk_solutions_post_id_key UNIQUE (post_id);


--
-- Name: ledger ledger_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);


--
-- Name: level_checks level_checks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_checks
    ADD CONSTRAINT level_checks_pkey PRIMARY KEY (server_id, account_id);


--
-- Name: level_rewards level_rewards_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_rewards
    ADD CONSTRAINT level_rewards_pkey PRIMARY KEY (role_id);


--
-- Name: level_tiers level_tiers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_tiers
    ADD CONSTRAINT level_tiers_pkey PRIMARY KEY (server_id, prestige, tier);


--
-- Name: level_xp level_xp_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_xp
    ADD CONSTRAINT level_xp_pkey PRIMARY KEY (server_id, account_id);


--
-- Name: mcp_keys mcp_keys_person_id_app_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_keys
    ADD CONSTRAINT mcp_keys_person_id_app_id_key UNIQUE (person_id, app_id);


--
-- Name: mcp_keys mcp_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_keys
    ADD CONSTRAINT mcp_keys_pkey PRIMARY KEY (id);


--
-- Name: mcp_secrets mcp_secrets_app_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_secrets
    ADD CONSTRAINT mcp_secrets_app_id_key UNIQUE (app_id);


--
-- Name: mcp_secrets mcp_secrets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_secrets
    ADD CONSTRAINT mcp_secrets_pkey PRIMARY KEY (id);


--
-- Name: mcp_tokens mcp_tokens_digest_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_tokens
    ADD CONSTRAINT mcp_tokens_digest_key UNIQUE (digest);


--
-- Name: mcp_tokens mcp_tokens_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_tokens
    ADD CONSTRAINT mcp_tokens_pkey PRIMARY KEY (id);


--
-- Name: media_files media_files_message_id_attachment_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_files
    ADD CONSTRAINT media_files_message_id_attachment_id_key UNIQUE (message_id, attachment_id);


--
-- Name: media_files media_files_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_files
    ADD CONSTRAINT media_files_pkey PRIMARY KEY (derived_id);


--
-- Name: media_parts media_parts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_parts
    ADD CONSTRAINT media_parts_pkey PRIMARY KEY (derived_id, number);


--
-- Name: media_queue media_queue_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_queue
    ADD CONSTRAINT media_queue_pkey PRIMARY KEY (message_id);


--
-- Name: media_subjects media_subjects_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_subjects
    ADD CONSTRAINT media_subjects_pkey PRIMARY KEY (request_id, message_id, attachment_id);


--
-- Name: media_vectors media_vectors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_vectors
    ADD CONSTRAINT media_vectors_pkey PRIMARY KEY (derived_id, number);


--
-- Name: messages messages_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (file, step);


--
-- Name: names names_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.names
    ADD CONSTRAINT names_pkey PRIMARY KEY (account_id, server_id, name);


--
-- Name: notebook_entries notebook_entries_derived_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notebook_entries
    ADD CONSTRAINT notebook_entries_derived_id_key UNIQUE (derived_id);


--
-- Name: notebook_entries notebook_entries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notebook_entries
    ADD CONSTRAINT notebook_entries_pkey PRIMARY KEY (id);


--
-- Name: options options_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.options
    ADD CONSTRAINT options_pkey PRIMARY KEY (server_id, channel_id, name);


--
-- Name: people people_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);


--
-- Name: reading reading_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reading
    ADD CONSTRAINT reading_pkey PRIMARY KEY (only_row);


--
-- Name: sandbox_files sandbox_files_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox_files
    ADD CONSTRAINT sandbox_files_pkey PRIMARY KEY (id);


--
-- Name: sandbox_links sandbox_links_digest_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox_links
    ADD CONSTRAINT sandbox_links_digest_key UNIQUE (digest);


--
-- Name: sandbox_links sandbox_links_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox_links
    ADD CONSTRAINT sandbox_links_pkey PRIMARY KEY (id);


--
-- Name: schedules schedules_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);


--
-- Name: spending spending_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (resource, server_id, account_id, month);


--
-- Name: suggestion_offers suggestion_offers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.suggestion_offers
    ADD CONSTRAINT suggestion_offers_pkey PRIMARY KEY (id);


--
-- Name: suggestions suggestions_person_id_server_id_fingerprint_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.suggestions
    ADD CONSTRAINT suggestions_person_id_server_id_fingerprint_key UNIQUE (person_id, server_id, fingerprint);


--
-- Name: suggestions suggestions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.suggestions
    ADD CONSTRAINT suggestions_pkey PRIMARY KEY (id);


--
-- Name: summaries summaries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (derived_id);


--
-- Name: telegram_codes telegram_codes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.telegram_codes
    ADD CONSTRAINT telegram_codes_pkey PRIMARY KEY (person_id);


--
-- Name: telegram_links telegram_links_person_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.telegram_links
    ADD CONSTRAINT telegram_links_person_id_key UNIQUE (person_id);


--
-- Name: telegram_links telegram_links_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.telegram_links
    ADD CONSTRAINT telegram_links_pkey PRIMARY KEY (telegram_id);


--
-- Name: telegram_users telegram_users_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.telegram_users
    ADD CONSTRAINT telegram_users_pkey PRIMARY KEY (id);


--
-- Name: trace_notices trace_notices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trace_notices
    ADD CONSTRAINT trace_notices_pkey PRIMARY KEY (person_id);


--
-- Name: traces traces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_pkey PRIMARY KEY (derived_id);


--
-- Name: turn_answers turn_answers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_answers
    ADD CONSTRAINT turn_answers_pkey PRIMARY KEY (derived_id);


--
-- Name: turn_answers turn_answers_turn_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_answers
    ADD CONSTRAINT turn_answers_turn_key UNIQUE (turn);


--
-- Name: turn_summaries turn_summaries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_summaries
    ADD CONSTRAINT turn_summaries_pkey PRIMARY KEY (derived_id);


--
-- Name: turns turns_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (derived_id);


--
-- Name: unembedded unembedded_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.unembedded
    ADD CONSTRAINT unembedded_pkey PRIMARY KEY (message_id);


--
-- Name: unread unread_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.unread
    ADD CONSTRAINT unread_pkey PRIMARY KEY (message_id);


--
-- Name: vectors vectors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (message_id);


--
-- Name: verdicts verdicts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (answer_id, person_id);


--
-- Name: account_offers_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX account_offers_person_id_idx ON public.account_offers USING btree (person_id);


--
-- Name: account_requests_account_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX account_requests_account_id_idx ON public.account_requests USING btree (account_id);


--
-- Name: account_sign_ins_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX account_sign_ins_person_id_idx ON public.account_sign_ins USING btree (person_id);


--
-- Name: accounts_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX accounts_id_idx ON public.accounts USING btree (id);


--
-- Name: accounts_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX accounts_person_id_idx ON public.accounts USING btree (person_id);


--
-- Name: alert_notices_alert_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX alert_notices_alert_id_idx ON public.alert_notices USING btree (alert_id);


--
-- Name: alerts_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX alerts_person_id_idx ON public.alerts USING btree (person_id);


--
-- Name: answers_channel_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX answers_channel_id_idx ON public.answers USING btree (channel_id) WHERE unanswered;


--
-- Name: answers_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX answers_person_id_idx ON public.answers USING btree (person_id);


--
-- Name: approvals_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX approvals_person_id_idx ON public.approvals USING btree (person_id);


--
-- Name: asks_asker_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX asks_asker_id_idx ON public.asks USING btree (asker_id);


--
-- Name: asks_assignee_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX asks_assignee_id_idx ON public.asks USING btree (assignee_id);


--
-- Name: asks_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX asks_derived_id_idx ON public.asks USING btree (derived_id);


--
-- Name: audit_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_person_id_idx ON public.audit USING btree (person_id);


--
-- Name: audit_server_id_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_server_id_id_idx ON public.audit USING btree (server_id, id);


--
-- Name: channels_parent_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX channels_parent_id_idx ON public.channels USING btree (parent_id);


--
-- Name: channels_terms_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX channels_terms_idx ON public.channels USING gin (terms) WITH (fastupdate=off);


--
-- Name: cleanups_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX cleanups_derived_id_idx ON public.cleanups USING btree (derived_id);


--
-- Name: companion_notes_about_id_server_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX companion_notes_about_id_server_id_idx ON public.companion_notes USING btree (about_id, server_id);


--
-- Name: companion_notes_author_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX companion_notes_author_id_idx ON public.companion_notes USING btree (author_id);


--
-- Name: companion_shadows_channel_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX companion_shadows_channel_id_idx ON public.companion_shadows USING btree (channel_id);


--
-- Name: companion_summaries_channel_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX companion_summaries_channel_id_idx ON public.companion_summaries USING btree (channel_id);


--
-- Name: companion_summaries_consent_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX companion_summaries_consent_id_idx ON public.companion_summaries USING btree (consent_id) WHERE (consent_id IS NOT NULL);


--
-- Name: decision_marks_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX decision_marks_person_id_idx ON public.decision_marks USING btree (person_id);


--
-- Name: decisions_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX decisions_derived_id_idx ON public.decisions USING btree (derived_id);


--
-- Name: decisions_message_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX decisions_message_id_idx ON public.decisions USING btree (message_id);


--
-- Name: derived_owner_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX derived_owner_id_idx ON public.derived USING btree (owner_id) WHERE (owner_id IS NOT NULL);


--
-- Name: facts_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX facts_person_id_idx ON public.facts USING btree (person_id);


--
-- Name: facts_person_id_kind_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX facts_person_id_kind_idx ON public.facts USING btree (person_id, kind) WHERE (kind <> ALL (ARRAY['ethereum'::text, 'bitcoin'::text]));


--
-- Name: given_wallets_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX given_wallets_person_id_idx ON public.given_wallets USING btree (person_id);


--
-- Name: helpdesk_posts_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX helpdesk_posts_due_at_idx ON public.helpdesk_posts USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: level_checks_not_before_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX level_checks_not_before_idx ON public.level_checks USING btree (not_before);


--
-- Name: level_rewards_server_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX level_rewards_server_id_idx ON public.level_rewards USING btree (server_id);


--
-- Name: level_rewards_set_by_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX level_rewards_set_by_idx ON public.level_rewards USING btree (set_by);


--
-- Name: level_xp_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX level_xp_person_id_idx ON public.level_xp USING btree (person_id);


--
-- Name: level_xp_server_id_prestige_xp_account_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX level_xp_server_id_prestige_xp_account_id_idx ON public.level_xp USING btree (server_id, prestige, xp, account_id);


--
-- Name: mcp_tokens_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX mcp_tokens_person_id_idx ON public.mcp_tokens USING btree (person_id);


--
-- Name: media_files_channel_id_parts_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX media_files_channel_id_parts_idx ON public.media_files USING btree (channel_id) INCLUDE (parts);


--
-- Name: media_parts_terms_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX media_parts_terms_idx ON public.media_parts USING gin (terms) WITH (fastupdate=off);


--
-- Name: media_queue_slow_message_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX media_queue_slow_message_id_idx ON public.media_queue USING btree (slow, message_id) WHERE (not_before IS NOT NULL);


--
-- Name: media_subjects_message_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX media_subjects_message_id_idx ON public.media_subjects USING btree (message_id);


--
-- Name: media_vectors_channel_id_signature_derived_id_number_messag_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX media_vectors_channel_id_signature_derived_id_number_messag_idx ON public.media_vectors USING btree (channel_id) INCLUDE (signature, derived_id, number, message_id, author_id);


--
-- Name: media_vectors_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX media_vectors_derived_id_idx ON public.media_vectors USING btree (derived_id) WHERE (embedding IS NULL);


--
-- Name: messages_author_id_id_channel_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX messages_author_id_id_channel_id_idx ON public.messages USING btree (author_id, id) INCLUDE (channel_id);


--
-- Name: messages_channel_id_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX messages_channel_id_id_idx ON public.messages USING btree (channel_id, id);


--
-- Name: messages_reply_to_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX messages_reply_to_idx ON public.messages USING btree (reply_to) WHERE (reply_to IS NOT NULL);


--
-- Name: names_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX names_person_id_idx ON public.names USING btree (person_id);


--
-- Name: names_words_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX names_words_idx ON public.names USING gin (words) WITH (fastupdate=off);


--
-- Name: notebook_entries_person_id_kind_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX notebook_entries_person_id_kind_idx ON public.notebook_entries USING btree (person_id, kind);


--
-- Name: postings_term_message_id_channel_id_length_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX postings_term_message_id_channel_id_length_idx ON public.postings USING btree (term, message_id) INCLUDE (channel_id, length);


--
-- Name: sandbox_files_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_files_derived_id_idx ON public.sandbox_files USING btree (derived_id) WHERE (derived_id IS NOT NULL);


--
-- Name: sandbox_files_person_id_path_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_files_person_id_path_id_idx ON public.sandbox_files USING btree (person_id, path, id);


--
-- Name: sandbox_links_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_links_person_id_idx ON public.sandbox_links USING btree (person_id);


--
-- Name: schedules_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX schedules_due_at_idx ON public.schedules USING btree (due_at) WHERE (paused IS NULL);


--
-- Name: schedules_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX schedules_person_id_idx ON public.schedules USING btree (person_id);


--
-- Name: sources_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sources_derived_id_idx ON public.sources USING btree (derived_id);


--
-- Name: sources_message_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sources_message_id_idx ON public.sources USING btree (message_id);


--
-- Name: sources_source_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sources_source_id_idx ON public.sources USING btree (source_id) WHERE (source_id IS NOT NULL);


--
-- Name: suggestions_server_id_status_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX suggestions_server_id_status_idx ON public.suggestions USING btree (server_id, status);


--
-- Name: summaries_last_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX summaries_last_id_idx ON public.summaries USING btree (last_id);


--
-- Name: traces_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX traces_person_id_idx ON public.traces USING btree (person_id);


--
-- Name: traces_request_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX traces_request_id_idx ON public.traces USING btree (request_id);


--
-- Name: turn_summaries_last_turn_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX turn_summaries_last_turn_idx ON public.turn_summaries USING btree (last_turn);


--
-- Name: turns_asked_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX turns_asked_at_idx ON public.turns USING btree (asked_at);


--
-- Name: turns_person_id_channel_id_derived_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX turns_person_id_channel_id_derived_id_idx ON public.turns USING btree (person_id, channel_id, derived_id);


--
-- Name: turns_request_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX turns_request_id_idx ON public.turns USING btree (request_id);


--
-- Name: usage_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_person_id_idx ON public.usage USING btree (person_id);


--
-- Name: usage_server_id_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_server_id_at_idx ON public.usage USING btree (server_id, at);


--
-- Name: vectors_author_id_message_id_channel_id_signature_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vectors_author_id_message_id_channel_id_signature_idx ON public.vectors USING btree (author_id, message_id) INCLUDE (channel_id, signature);


--
-- Name: vectors_channel_id_message_id_signature_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vectors_channel_id_message_id_signature_idx ON public.vectors USING btree (channel_id, message_id) INCLUDE (signature);


--
-- Name: vectors_graph; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vectors_graph ON public.vectors USING hnsw (signature public.bit_hamming_ops);


--
-- Name: verdicts_person_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX verdicts_person_id_idx ON public.verdicts USING btree (person_id);


--
-- Name: messages arrived; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER arrived AFTER INSERT ON public.messages REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.queue_new();


--
-- Name: messages author_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER author_gone AFTER DELETE ON public.messages REFERENCING OLD TABLE AS went FOR EACH STATEMENT EXECUTE FUNCTION public.drop_names();


--
-- Name: messages deleted; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER deleted AFTER DELETE ON public.messages REFERENCING OLD TABLE AS went FOR EACH STATEMENT EXECUTE FUNCTION public.unindex_messages();


--
-- Name: level_xp departed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER departed AFTER DELETE ON public.level_xp REFERENCING OLD TABLE AS went FOR EACH STATEMENT EXECUTE FUNCTION public.count_tiers('SELECT *, -1 AS change FROM went');


--
-- Name: level_xp entered; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER entered AFTER INSERT ON public.level_xp REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.count_tiers('SELECT *, 1 AS change FROM came');


--
-- Name: notebook_entries entry_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER entry_gone AFTER DELETE ON public.notebook_entries FOR EACH ROW EXECUTE FUNCTION public.drop_entrys_uses();


--
-- Name: messages files_came; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER files_came AFTER INSERT ON public.messages REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.queue_files();


--
-- Name: messages files_changed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER files_changed AFTER UPDATE ON public.messages REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.queue_files();


--
-- Name: messages inserted; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER inserted AFTER INSERT ON public.messages REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.index_messages();


--
-- Name: account_consents ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.account_consents REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: account_links ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.account_links REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: account_offers ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.account_offers REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: account_sign_ins ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.account_sign_ins REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: alerts ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.alerts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: approvals ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.approvals REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'derived_id', 'true');


--
-- Name: ask_closings ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.ask_closings REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'message_id, person_id', 'true');


--
-- Name: ask_subscribers ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.ask_subscribers REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'person_id', 'true');


--
-- Name: companion_consents ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.companion_consents REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: companion_notes ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.companion_notes REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: companion_summaries ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.companion_summaries REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'derived_id', 'true');


--
-- Name: corpus_choices ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.corpus_choices REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'channel_id', 'true');


--
-- Name: decision_marks ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.decision_marks REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'message_id, person_id', 'true');


--
-- Name: facts ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.facts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: fun_consents ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.fun_consents REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'person_id, server_id', 'true');


--
-- Name: given_wallets ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.given_wallets REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: helpdesk_solutions ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.helpdesk_solutions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'message_id', 'true');


--
-- Name: level_rewards ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.level_rewards REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'role_id', 'true');


--
-- Name: mcp_keys ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.mcp_keys REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: mcp_secrets ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.mcp_secrets REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: mcp_tokens ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.mcp_tokens REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: notebook_entries ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.notebook_entries REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: options ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.options REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'server_id, channel_id, name', 'server_id <> 0 AND jsonb_typeof(value) <> ''string''');


--
-- Name: sandbox_files ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.sandbox_files REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: sandbox_links ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.sandbox_links REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: schedules ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.schedules REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: suggestion_offers ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.suggestion_offers REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: suggestions ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.suggestions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'id', 'true');


--
-- Name: telegram_codes ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.telegram_codes REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'person_id', 'true');


--
-- Name: telegram_links ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.telegram_links REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'telegram_id', 'true');


--
-- Name: traces ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.traces REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'derived_id', 'true');


--
-- Name: turns ledger_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_delete AFTER DELETE ON public.turns REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('delete', 'derived_id', 'true');


--
-- Name: messages ledger_edit; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_edit AFTER UPDATE ON public.messages FOR EACH ROW WHEN ((old.fingerprint <> new.fingerprint)) EXECUTE FUNCTION public.log_edit();


--
-- Name: companion_cleared ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.companion_cleared REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id, before', 'true');


--
-- Name: corpus_choices ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.corpus_choices REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id, archived, private_threads, by_name', 'true');


--
-- Name: corpus_clearing ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.corpus_clearing REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id', 'true');


--
-- Name: deleted_channels ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.deleted_channels REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'id', 'true');


--
-- Name: deleted_messages ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.deleted_messages REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'id', 'true');


--
-- Name: erasures ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.erasures REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'account_id, before, opted_out', 'true');


--
-- Name: floors ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.floors REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id, first_id', 'true');


--
-- Name: options ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.options REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'server_id, channel_id, name, value', 'server_id <> 0 AND jsonb_typeof(value) <> ''string''');


--
-- Name: telegram_users ledger_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_insert AFTER INSERT ON public.telegram_users REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'id, tier, suspended', 'true');


--
-- Name: options ledger_note; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_note AFTER INSERT OR DELETE OR UPDATE ON public.options FOR EACH ROW EXECUTE FUNCTION public.note_option();


--
-- Name: companion_cleared ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.companion_cleared REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id, before', 'true');


--
-- Name: corpus_choices ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.corpus_choices REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id, archived, private_threads, by_name', 'true');


--
-- Name: corpus_clearing ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.corpus_clearing REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id', 'true');


--
-- Name: deleted_channels ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.deleted_channels REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'id', 'true');


--
-- Name: deleted_messages ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.deleted_messages REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'id', 'true');


--
-- Name: erasures ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.erasures REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'account_id, before, opted_out', 'true');


--
-- Name: floors ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.floors REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'channel_id, first_id', 'true');


--
-- Name: options ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.options REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'server_id, channel_id, name, value', 'server_id <> 0 AND jsonb_typeof(value) <> ''string''');


--
-- Name: telegram_users ledger_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_update AFTER UPDATE ON public.telegram_users REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.write_ledger('write', 'id, tier, suspended', 'true');


--
-- Name: level_xp moved; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER moved AFTER UPDATE ON public.level_xp REFERENCING OLD TABLE AS went NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.count_tiers('SELECT *, 1 AS change FROM came UNION ALL SELECT *, -1 FROM went');


--
-- Name: messages reads_differently; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER reads_differently AFTER UPDATE ON public.messages FOR EACH ROW WHEN (((old.text <> new.text) AND (new.text <> ''::text))) EXECUTE FUNCTION public.queue_edited();


--
-- Name: telegram_links revoke_mcp_tokens; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER revoke_mcp_tokens AFTER INSERT OR DELETE ON public.telegram_links FOR EACH ROW EXECUTE FUNCTION public.revoke_tokens('mcp_tokens');


--
-- Name: telegram_links revoke_sandbox_links; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER revoke_sandbox_links AFTER INSERT OR DELETE ON public.telegram_links FOR EACH ROW EXECUTE FUNCTION public.revoke_tokens('sandbox_links');


--
-- Name: messages reworded; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER reworded AFTER UPDATE ON public.messages FOR EACH ROW WHEN ((old.text <> new.text)) EXECUTE FUNCTION public.drop_vector();


--
-- Name: messages source_edited; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER source_edited AFTER UPDATE ON public.messages FOR EACH ROW WHEN (((old.fingerprint <> new.fingerprint) AND ((old.text <> new.text) OR (new.text = ''::text)))) EXECUTE FUNCTION public.drop_sources();


--
-- Name: sources source_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER source_gone AFTER DELETE ON public.sources FOR EACH ROW EXECUTE FUNCTION public.drop_derived();


--
-- Name: companion_summaries summary_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER summary_gone AFTER DELETE ON public.companion_summaries FOR EACH ROW EXECUTE FUNCTION public.drop_derived();


--
-- Name: traces trace_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER trace_gone AFTER DELETE ON public.traces FOR EACH ROW EXECUTE FUNCTION public.drop_derived();


--
-- Name: turns turn_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER turn_gone AFTER DELETE ON public.turns FOR EACH ROW EXECUTE FUNCTION public.drop_derived();


--
-- Name: messages updated_1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER updated_1 AFTER UPDATE ON public.messages REFERENCING OLD TABLE AS went FOR EACH STATEMENT EXECUTE FUNCTION public.unindex_messages();


--
-- Name: messages updated_2; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER updated_2 AFTER UPDATE ON public.messages REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION public.index_messages();


--
-- Name: sandbox_files version_gone; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER version_gone AFTER DELETE ON public.sandbox_files FOR EACH ROW EXECUTE FUNCTION public.drop_derived();


--
-- Name: account_consents account_consents_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_consents
    ADD CONSTRAINT account_consents_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: account_links account_links_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_links
    ADD CONSTRAINT account_links_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: account_offers account_offers_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_offers
    ADD CONSTRAINT account_offers_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: account_sign_ins account_sign_ins_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account_sign_ins
    ADD CONSTRAINT account_sign_ins_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: accounts accounts_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: alert_notices alert_notices_alert_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alert_notices
    ADD CONSTRAINT alert_notices_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alerts(id) ON DELETE CASCADE;


--
-- Name: alerts alerts_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: answers answers_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: approvals approvals_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: approvals approvals_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: ask_closings ask_closings_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_closings
    ADD CONSTRAINT ask_closings_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: ask_closings ask_closings_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_closings
    ADD CONSTRAINT ask_closings_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: ask_notices ask_notices_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_notices
    ADD CONSTRAINT ask_notices_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: ask_notices ask_notices_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_notices
    ADD CONSTRAINT ask_notices_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: ask_subscribers ask_subscribers_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ask_subscribers
    ADD CONSTRAINT ask_subscribers_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: asks asks_asker_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asks
    ADD CONSTRAINT asks_asker_id_fkey FOREIGN KEY (asker_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: asks asks_assignee_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asks
    ADD CONSTRAINT asks_assignee_id_fkey FOREIGN KEY (assignee_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: asks asks_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asks
    ADD CONSTRAINT asks_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: asks asks_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asks
    ADD CONSTRAINT asks_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: audit audit_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE SET NULL;


--
-- Name: cleanups cleanups_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cleanups
    ADD CONSTRAINT cleanups_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE SET NULL;


--
-- Name: companion_consents companion_consents_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_consents
    ADD CONSTRAINT companion_consents_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: companion_notes companion_notes_about_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_notes
    ADD CONSTRAINT companion_notes_about_id_fkey FOREIGN KEY (about_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: companion_notes companion_notes_author_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_notes
    ADD CONSTRAINT companion_notes_author_id_fkey FOREIGN KEY (author_id) REFERENCES public.people(id) ON DELETE SET NULL;


--
-- Name: companion_shadows companion_shadows_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_shadows
    ADD CONSTRAINT companion_shadows_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: companion_summaries companion_summaries_consent_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_summaries
    ADD CONSTRAINT companion_summaries_consent_id_fkey FOREIGN KEY (consent_id) REFERENCES public.companion_consents(id) ON DELETE CASCADE;


--
-- Name: companion_summaries companion_summaries_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.companion_summaries
    ADD CONSTRAINT companion_summaries_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: corpus_choices corpus_choices_chosen_by_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_choices
    ADD CONSTRAINT corpus_choices_chosen_by_fkey FOREIGN KEY (chosen_by) REFERENCES public.people(id) ON DELETE SET NULL;


--
-- Name: corpus_progress corpus_progress_channel_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.corpus_progress
    ADD CONSTRAINT corpus_progress_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES public.channels(id) ON DELETE CASCADE;


--
-- Name: decision_marks decision_marks_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decision_marks
    ADD CONSTRAINT decision_marks_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: decision_marks decision_marks_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decision_marks
    ADD CONSTRAINT decision_marks_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: decision_proposals decision_proposals_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decision_proposals
    ADD CONSTRAINT decision_proposals_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: decisions decisions_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: decisions decisions_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: derived derived_owner_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.derived
    ADD CONSTRAINT derived_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: facts facts_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: fun_consents fun_consents_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fun_consents
    ADD CONSTRAINT fun_consents_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: given_wallets given_wallets_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.given_wallets
    ADD CONSTRAINT given_wallets_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: helpdesk_posts helpdesk_posts_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.helpdesk_posts
    ADD CONSTRAINT helpdesk_posts_id_fkey FOREIGN KEY (id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: helpdesk_solutions helpdesk_solutions_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.helpdesk_solutions
    ADD CONSTRAINT helpdesk_solutions_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: level_checks level_checks_server_id_account_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_checks
    ADD CONSTRAINT level_checks_server_id_account_id_fkey FOREIGN KEY (server_id, account_id) REFERENCES public.level_xp(server_id, account_id) ON DELETE CASCADE;


--
-- Name: level_rewards level_rewards_set_by_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_rewards
    ADD CONSTRAINT level_rewards_set_by_fkey FOREIGN KEY (set_by) REFERENCES public.people(id) ON DELETE SET NULL;


--
-- Name: level_xp level_xp_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.level_xp
    ADD CONSTRAINT level_xp_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: mcp_keys mcp_keys_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_keys
    ADD CONSTRAINT mcp_keys_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: mcp_tokens mcp_tokens_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mcp_tokens
    ADD CONSTRAINT mcp_tokens_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: media_files media_files_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_files
    ADD CONSTRAINT media_files_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: media_parts media_parts_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_parts
    ADD CONSTRAINT media_parts_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.media_files(derived_id) ON DELETE CASCADE;


--
-- Name: media_queue media_queue_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_queue
    ADD CONSTRAINT media_queue_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: media_subjects media_subjects_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_subjects
    ADD CONSTRAINT media_subjects_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: media_vectors media_vectors_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.media_vectors
    ADD CONSTRAINT media_vectors_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.media_files(derived_id) ON DELETE CASCADE;


--
-- Name: names names_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.names
    ADD CONSTRAINT names_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: notebook_entries notebook_entries_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notebook_entries
    ADD CONSTRAINT notebook_entries_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: notebook_entries notebook_entries_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notebook_entries
    ADD CONSTRAINT notebook_entries_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: sandbox_files sandbox_files_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox_files
    ADD CONSTRAINT sandbox_files_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: sandbox_files sandbox_files_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox_files
    ADD CONSTRAINT sandbox_files_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: sandbox_links sandbox_links_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox_links
    ADD CONSTRAINT sandbox_links_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: schedules schedules_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: sources sources_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: sources sources_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: sources sources_source_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_source_id_fkey FOREIGN KEY (source_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: suggestion_offers suggestion_offers_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.suggestion_offers
    ADD CONSTRAINT suggestion_offers_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: suggestions suggestions_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.suggestions
    ADD CONSTRAINT suggestions_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: summaries summaries_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: telegram_codes telegram_codes_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.telegram_codes
    ADD CONSTRAINT telegram_codes_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: telegram_links telegram_links_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.telegram_links
    ADD CONSTRAINT telegram_links_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: trace_notices trace_notices_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trace_notices
    ADD CONSTRAINT trace_notices_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: traces traces_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: traces traces_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: turn_answers turn_answers_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_answers
    ADD CONSTRAINT turn_answers_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: turn_answers turn_answers_turn_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_answers
    ADD CONSTRAINT turn_answers_turn_fkey FOREIGN KEY (turn) REFERENCES public.turns(derived_id) ON DELETE CASCADE;


--
-- Name: turn_summaries turn_summaries_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_summaries
    ADD CONSTRAINT turn_summaries_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: turn_summaries turn_summaries_last_turn_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turn_summaries
    ADD CONSTRAINT turn_summaries_last_turn_fkey FOREIGN KEY (last_turn) REFERENCES public.turns(derived_id) ON DELETE CASCADE;


--
-- Name: turns turns_derived_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_derived_id_fkey FOREIGN KEY (derived_id) REFERENCES public.derived(id) ON DELETE CASCADE;


--
-- Name: turns turns_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- Name: unread unread_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.unread
    ADD CONSTRAINT unread_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: usage usage_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE SET NULL;


--
-- Name: vectors vectors_message_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.messages(id) ON DELETE CASCADE;


--
-- Name: verdicts verdicts_answer_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_answer_id_fkey FOREIGN KEY (answer_id) REFERENCES public.answers(id) ON DELETE CASCADE;


--
-- Name: verdicts verdicts_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.people(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict b7hf4vEERrqyMBB6IRhu1lrcRW7m3MMztOx8tk1MlnguEfFnHhGKk6KdK3gE5Cb

