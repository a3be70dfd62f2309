-- Gives a bare archive what a server of its size would have gathered. Every count is a share of its messages.
SELECT setseed(0);
CREATE TEMP TABLE size AS SELECT sum(messages)::int AS n FROM corpus_sizes;
CREATE FUNCTION pg_temp.id_at(moment timestamptz) RETURNS bigint
RETURN ((extract(epoch FROM moment) * 1000)::bigint - 1420070400000) << 22;

-- The last two weeks: the newest talk, said again.
CREATE TEMP TABLE again AS
SELECT id AS old_id, at, pg_temp.id_at(at) AS new_id FROM (
    SELECT id, now() - interval '14 days' * percent_rank() OVER (ORDER BY id DESC) - interval '1 hour' AS at
    FROM (SELECT id FROM messages ORDER BY id DESC LIMIT (SELECT greatest(300, n / 300) FROM size)) newest
) dated;
INSERT INTO messages
SELECT new_id, channel_id, server_id, author_id, at, NULL, fingerprint, NULL, false, false, author, text, terms
FROM messages JOIN again ON id = old_id;
INSERT INTO vectors SELECT new_id, channel_id, author_id, signature, embedding FROM vectors JOIN again ON message_id = old_id;
DELETE FROM unembedded;
INSERT INTO corpus_progress SELECT id, 0 FROM channels ON CONFLICT DO NOTHING;

-- Stretches of talk, each the source of a decision and an ask, of a remembered turn, or of a file.
CREATE TEMP TABLE stretches AS
SELECT nextval(pg_get_serial_sequence('derived', 'id')) AS record, m.*, person_id, embedding,
    (ARRAY['read', 'read', 'turn', 'turn', 'file'])[1 + row_number() OVER (ORDER BY m.id) % 5] AS use,
    ARRAY(SELECT id FROM messages WHERE channel_id = m.channel_id AND id <= m.id ORDER BY channel_id DESC, id DESC LIMIT 50) AS ids
FROM (
    SELECT * FROM messages WHERE length(text) BETWEEN 40 AND 200 AND cardinality(terms) > 3
    ORDER BY random() LIMIT (SELECT n / 80 FROM size)
) m JOIN accounts a ON a.id = author_id JOIN vectors ON message_id = m.id;
INSERT INTO derived OVERRIDING SYSTEM VALUE SELECT record, ARRAY[channel_id] FROM stretches;
INSERT INTO sources SELECT record, unnest(CASE use WHEN 'file' THEN ARRAY[id] ELSE ids END) FROM stretches;
INSERT INTO cleanups (derived_id, kind, reference)
SELECT record, 'stretch', jsonb_build_object('messages', ids) FROM stretches WHERE use = 'read';

INSERT INTO decisions (derived_id, message_id, by_hand, topic, outcome, changes, embedding)
SELECT record, id, false, array_to_string((string_to_array(text, ' '))[2:5], ' '), text, random() < 0.15, (
    SELECT string_agg(reverse(substr(sent, at, 2)), '' ORDER BY at)  -- as little-endian halves
    FROM halfvec_send(embedding) sent, generate_series(5, length(sent), 2) at
)
FROM stretches WHERE use = 'read';

INSERT INTO asks
SELECT record, s.id, s.person_id, other.person_id, other.author, left(text, 80), sent_at::date + 7 FROM stretches s, LATERAL (
    SELECT person_id, author FROM messages m JOIN accounts a ON a.id = m.author_id
    WHERE m.id = ANY(ids) AND m.author_id <> s.author_id ORDER BY m.id DESC LIMIT 1
) other WHERE use = 'read';
INSERT INTO ask_closings SELECT message_id, assignee_id FROM asks WHERE random() < 0.7;
-- Whoever wrote most is the one who is timed, and has asks open both ways whatever the archive's size.
CREATE TEMP TABLE owner AS
SELECT a.id, person_id, max(author) AS name FROM messages JOIN accounts a ON a.id = author_id
GROUP BY a.id, person_id ORDER BY count(*) DESC, a.id LIMIT 1;
INSERT INTO asks SELECT record, s.id, s.person_id, owner.person_id, name, left(text, 80) FROM stretches s, owner
WHERE use = 'read' AND s.author_id <> owner.id LIMIT 40 ON CONFLICT DO NOTHING;
INSERT INTO asks SELECT record, m.id, owner.person_id, s.person_id, s.author, left(m.text, 80)
FROM stretches s JOIN messages m ON m.id = ANY(ids) JOIN owner ON owner.id = m.author_id
WHERE use = 'read' AND s.author_id <> owner.id LIMIT 40 ON CONFLICT DO NOTHING;

INSERT INTO turns (derived_id, person_id, channel_id, private, request_id, question, subject, answer, asked_at)
SELECT record, person_id, channel_id, false, id, text, text, text, now() - random() * interval '29 days'
FROM stretches WHERE use = 'turn';
INSERT INTO answers (person_id, request_id, is_message, channel_id, cited, unanswered, at)
SELECT person_id, request_id, true, channel_id, ARRAY[request_id], random() < 0.2, asked_at FROM turns;
INSERT INTO verdicts SELECT id, person_id, 'wrong' FROM answers WHERE random() < 0.05;
INSERT INTO usage
SELECT now() - random() * interval '90 days', server_id, person_id, (ARRAY['corpus', 'reading', 'catchup'])[call],
    'openai/scripted', '', 2000, 150, 0.0001
FROM stretches, generate_series(1, 3) call;

-- A file has up to ten parts, each five messages long.
CREATE TEMP TABLE parts AS
SELECT record, number, channel_id, id, author_id, part.* FROM stretches, generate_series(0, 9) number, LATERAL (
    SELECT left(string_agg(text, ' '), 1000) AS text, max(message_id) AS like_this
    FROM messages m LEFT JOIN vectors ON message_id = m.id WHERE m.id = ANY(ids[5 * number + 1 : 5 * number + 5])
) said, LATERAL (
    SELECT said.text, embedding,
        ARRAY(SELECT DISTINCT unnest(terms) FROM messages m WHERE m.id = ANY(ids[5 * number + 1 : 5 * number + 5])) AS terms
    FROM vectors WHERE message_id = like_this
) part WHERE use = 'file';
INSERT INTO media_files
SELECT record, id, channel_id, id, 'notes.pdf', 'documents', '{}', count(*) FROM parts GROUP BY record, id, channel_id;
INSERT INTO media_parts
SELECT record, number, channel_id, id, author_id, ARRAY['page', number::text, ''], text, terms FROM parts;
INSERT INTO media_vectors (derived_id, number, channel_id, message_id, author_id, embedding)
SELECT record, number, channel_id, id, author_id, embedding FROM parts;

INSERT INTO facts (person_id, kind, value)
SELECT id, kind, value FROM people, (VALUES ('time_zone', 'Europe/Lisbon'), ('currency', 'EUR')) fact (kind, value);
INSERT INTO schedules (person_id, is_reminder, text, sealed, locale, rule, zone, due_at)
SELECT DISTINCT ON (person_id, record % 5) person_id, record % 2 = 0, text, false, 'en', '{"repeats": true, "seconds": 604800}',
    'UTC', now() + interval '1 day' + random() * interval '6 days'
FROM stretches WHERE use = 'turn';
INSERT INTO suggestions (person_id, server_id, text, fingerprint, notify, locale, made_at)
SELECT person_id, server_id, text, id, false, 'en', sent_at FROM stretches WHERE use = 'file';
INSERT INTO helpdesk_solutions SELECT id, channel_id FROM stretches WHERE use = 'file' ON CONFLICT DO NOTHING;
INSERT INTO level_xp (server_id, account_id, person_id, xp)
SELECT server_id, author_id, person_id, 20 * count(*) FROM messages JOIN accounts a ON a.id = author_id GROUP BY 1, 2, 3;

-- Those who write most keep the largest notebooks.
CREATE TEMP TABLE noted AS
SELECT nextval(pg_get_serial_sequence('derived', 'id')) AS record, person_id, text, terms, sent_at
FROM stretches WHERE use = 'read';
INSERT INTO derived OVERRIDING SYSTEM VALUE SELECT record, '{}', person_id FROM noted;
INSERT INTO notebook_entries (derived_id, person_id, kind, title, text, terms, written_at)
SELECT record, person_id, CASE WHEN record % 4 = 0 THEN 'task' ELSE 'note' END,
    CASE WHEN record % 4 = 0 THEN '' ELSE left(text, 30) END, text, terms, sent_at
FROM noted;
