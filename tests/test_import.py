"""Importing exports."""

from bot.frontends.exports import files_in, import_files
from tests.chat import answer
from tests.exports import export, exported
from tests.loopback.discord import until

BAD_FILES = [
    (export(exported(1, "a"), exported(2, "b"))[:-40].encode(), "it ends too soon"),
    (b"", "it ends too soon"),
    (b"<html></html>", "not valid JSON"),
    (b'{"name": "package"}', "not a DiscordChatExporter file"),
    (export(exported(1, "ação")).encode("cp1252"), "not in a Unicode encoding"),
    (export(exported(1, "a", timestamp="yesterday")).encode(), "message 1 is not valid"),
    (export(exported(2**70, "a")).encode(), "not a Discord id"),
    (export({"id": "1"}).encode(), "it has no 'author'"),
]


async def load(app, path):
    return await import_files(app.archive, files_in(path), lambda count: None)


async def test_an_export_reads_the_same_however_it_was_saved(app, database, tmp_path):
    encodings = "utf-8", "utf-8-sig", "utf-16", "utf-16-be"
    for id_, encoding in enumerate(encodings, 100):
        (tmp_path / f"general [{encoding}].JSON").write_text(export(exported(id_, "reunião às 9 😀")), encoding)
    assert not (await load(app, tmp_path)).faults
    assert database.texts() == ["reunião às 9 😀"] * len(encodings)


async def test_it_keeps_what_people_saw_and_no_made_up_text(app, database, tmp_path):
    messages = [
        exported(100, "ask <@7>", mentions=[{"id": "7", "name": "bob", "nickname": "Bob"}]),
        exported(101, "yes", type="Reply", reference={"messageId": "100"}),
        exported(102, "Pinned a message.", type="ChannelPinnedMessage", reference={"messageId": "100"}),
        exported(103, "", forwardedMessage={"content": "passed on"}),
        exported(104, "", embeds=[{"title": "Alert", "description": "disk full"}], attachments=[{"fileName": "a.log"}]),
    ]
    (tmp_path / "a.json").write_text(export(*messages))
    await load(app, tmp_path)
    assert database.texts() == ["ask @Bob", "yes", "passed on", "Alert\ndisk full\n[file] a.log"]
    assert database.column("SELECT id FROM messages WHERE reply_to = 100 OR forwarded ORDER BY id") == [101, 103]


async def test_repeating_an_import_changes_nothing_and_undoes_no_deletion_or_edit(app, database, tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    old.write_text(export(exported(100, "first draft"), exported(101, "regretted")))
    new.write_text(export(exported(100, "final", timestampEdited="2024-05-04T09:00:00+00:00")))
    assert [(await load(app, path)).new for path in (old, old, new)] == [2, 0, 1]
    await app.archive.forget(10, [101])
    assert (await load(app, old)).new == 0
    assert database.texts() == ["final"]


async def test_a_bad_file_is_named_with_its_cause_and_stops_no_other(app, database, tmp_path):
    for id_, (content, cause) in enumerate(BAD_FILES, 100):
        (tmp_path / "bad.json").write_bytes(content)
        (tmp_path / "good.json").write_text(export(exported(id_, f"fine {id_}"), channel_id=11))
        [fault] = map(str, (await load(app, tmp_path)).faults)
        assert fault.startswith(f"{tmp_path / 'bad.json'}: ") and cause in fault
        assert f"fine {id_}" in database.texts()


async def test_a_channel_that_discord_does_not_know_is_the_operators_alone(team, discord, running, app, tmp_path):
    (tmp_path / "a.json").write_text(export(exported(100, "The bonus is 900 euros"), guild_id=team.guild.id))
    await load(app, tmp_path)
    async with running():
        await until(lambda: any(call.path == "/channels/10" for call in discord.rest.calls))
        assert "900 euros" not in await discord.ask(team.olga, "how much is the bonus?")
    assert "900 euros" in (await answer(app, "how much is the bonus?")).text


async def test_a_channel_that_discord_knows_takes_its_permissions(team, discord, running, app, tmp_path):
    post = team.guild.post(team.ana, team.private, "The bonus is 900 euros")
    file = export(exported(post["id"], post["content"]), channel_id=team.private["id"], guild_id=team.guild.id)
    (tmp_path / "a.json").write_text(file)
    await load(app, tmp_path)
    async with running():
        assert "900 euros" in await discord.ask(team.ana, "how much is the bonus?")
        assert "900 euros" not in await discord.ask(team.bob, "how much is the bonus?")
