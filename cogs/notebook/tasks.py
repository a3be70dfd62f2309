"""Tasks: active, completed or dismissed."""

from contextlib import suppress
from datetime import timedelta

from bot.cog import action, after, command, completion
from bot.contracts import reply_with
from bot.language.markdown import escape
from bot.language.terms import term_ids
from bot.models.meter import current_tab
from bot.turn import Button, Refusal, Reply, Request
from cogs.notebook.hearing import hear
from cogs.notebook.pages import Entry, State, key
from cogs.notebook.wiki import Wiki

_MOST_SHOWN = 15
_MOST_REVIEWED = 8
_NOW_AND_THEN = timedelta(minutes=1)


class Tasks(Wiki):
    @command(group="task")
    async def task_add(self, request: Request, text: str) -> Reply:
        return await self.keep(request, "task", "", text)

    @command(group="task")
    async def task_list(self, request: Request, state: State = "active") -> Reply:
        tasks = await self.book.tasks(request, state)
        return self._listing(request, state, tasks) if tasks else Reply(self.say(request.locale, "no_tasks"))

    @command(group="task")
    async def task_done(self, request: Request, task: str) -> Reply:
        return await self.move(request, await self.task_called(request, task, "active"), "completed")

    @command(group="task")
    async def task_dismiss(self, request: Request, task: str) -> Reply:
        return self._confirm(request, await self.task_called(request, task, "active"), "dismiss")

    @command(group="task")
    async def task_reopen(self, request: Request, task: str) -> Reply:
        return await self.move(request, await self.task_called(request, task, "completed", "dismissed"), "active")

    @command(group="task")
    async def task_edit(self, request: Request, task: str, text: str) -> Reply:
        old = await self.task_called(request, task)
        async with self.app.db.transaction():
            await self.book.delete([old.record])
            new = await self.book.add(request, "task", "", text, written_at=old.written_at)
            await self.book.set_state(new, old.state)
        return Reply(self.say(request.locale, "edited"))

    @command(group="task")
    async def task_delete(self, request: Request, task: str) -> Reply:
        return self._confirm(request, await self.task_called(request, task), "delete")

    @completion("task")
    async def task_names(self, request: Request) -> list[str]:
        return [task.text[:100] for task in sorted(await self.book.tasks(request), key=lambda t: t.state != "active")]

    @action(shown="privately")
    async def complete_task(self, request: Request, argument: str) -> Reply:
        return await self.move(request, await self._pressed_task(request, argument), "completed")

    @action(shown="privately")
    async def dismiss_task(self, request: Request, argument: str) -> Reply:
        return await self.move(request, await self._pressed_task(request, argument), "dismissed")

    @action(shown="privately")
    async def reopen_task(self, request: Request, argument: str) -> Reply:
        return await self.move(request, await self._pressed_task(request, argument), "active")

    @action()
    async def delete_task(self, request: Request, argument: str) -> Reply:
        await self.book.delete([(await self._pressed_task(request, argument)).record])
        return Reply(self.say(request.locale, "deleted"))

    @after
    async def review_after_a_gap(self, request: Request, reply: Reply) -> Reply:
        if not (request.place.is_dm and request.text) or not (tasks := await self.book.tasks(request, "active")):
            return reply
        gap = request.now - min(task.used_at for task in tasks)
        if gap > timedelta(hours=self.settings.gap_hours):
            if reply.buttons:  # theirs would be confused with the review's, which waits for the next reply
                return reply
            if review := await self.review(request):
                reply = reply_with(reply, review)
        if gap > _NOW_AND_THEN:
            await self.book.touch(task.record for task in tasks)
        return reply

    async def to_do(self, request: Request) -> Reply | None:
        if not request.place.private or not (tasks := await self.book.tasks(request, "active")):
            return None
        current_tab().personal = True
        return self._listing(request, "active", tasks)

    async def review(self, request: Request) -> Reply | None:
        if not request.place.is_dm or not (tasks := await self.book.tasks(request, "active")):
            return None
        current_tab().personal = True
        locale, lines, buttons = request.locale, [self.say(request.locale, "review.heading")], []
        shown = sorted(tasks, key=lambda task: task.heard is None)[:_MOST_REVIEWED]
        for number, task in enumerate(shown, 1):
            if task.heard == "done":
                await self.move(request, task, "completed")
            await self.book.set_heard(task, None)
            outcome = self.say(locale, f"review.{task.heard or 'open'}", task=escape(task.text))
            lines.append(f"{number}. {outcome}")
            verb = {"done": "reopen", "dropped": "dismiss"}.get(task.heard or "", "complete")
            buttons.append(self._button(request, verb, task, number))
        if len(tasks) > len(shown):
            lines.append(self.say(locale, "more_tasks", count=len(tasks) - len(shown)))
        return Reply("\n".join(lines), records=tuple(task.record for task in shown), buttons=tuple(buttons))

    async def listen(self, request: Request) -> None:
        """Notes what the words say of each open task, and none of the words. The next review acts on it."""
        for task, heard in hear(request.text, await self.book.tasks(request, "active")).items():
            await self.book.set_heard(task, heard)

    async def move(self, request: Request, task: Entry, state: State) -> Reply:
        if await self.book.set_state(task, state):
            line = self.say(request.locale, f"moved.{state}", task=task.text)
            with suppress(Refusal):  # a full notebook must not stop a task from being closed
                await self.book.add(request, "log", "", line, records=[task.record])
        return Reply(self.say(request.locale, f"moved.{state}", task=escape(task.text)), records=(task.record,))

    async def task_called(self, request: Request, name: str, *states: State) -> Entry:
        """By its text, by its number among the active ones, or by words that only it has."""
        every, wanted = await self.book.tasks(request), set(term_ids(name))
        tasks = [task for task in every if task.state in states or not states]
        exact = [task for task in tasks if key(name) in (key(task.text), key(task.text[:100]))]
        active = [task for task in tasks if task.state == "active"]
        numbered = [task for number, task in enumerate(active, 1) if str(number) == name.strip("# ")]
        alike = [task for task in every if wanted and wanted <= set(term_ids(task.text))]
        like = [task for task in alike if task in tasks]
        if exact or numbered or len(like) == 1:
            return (exact or numbered or like)[-1]
        if alike and not like:
            state = self.say(request.locale, f"choices.{alike[-1].state}").lower()
            raise Refusal(self.say(request.locale, "task_is", state=state))
        raise Refusal(self.say(request.locale, "which_task" if like else "no_such_task"))

    async def _pressed_task(self, request: Request, argument: str) -> Entry:
        for task in await self.book.tasks(request):
            if str(task.record) == argument:
                return task
        raise Refusal(self.say(request.locale, "no_such_task"))

    def _confirm(self, request: Request, task: Entry, verb: str) -> Reply:
        buttons = (
            Button(self.say(request.locale, f"buttons.{verb}"), f"{verb}_task", str(task.record), dangerous=True),
            Button(self.say(request.locale, "buttons.keep"), "leave_as_it_is"),
        )
        question = self.say(request.locale, f"{verb}_task", task=escape(task.text))
        return Reply(question, records=(task.record,), buttons=buttons)

    def _listing(self, request: Request, state: State, tasks: list[Entry]) -> Reply:
        shown = (tasks if state == "active" else tasks[::-1])[:_MOST_SHOWN]
        lines = [self.say(request.locale, f"headings.{state}")]
        lines += [f"{number}. {escape(task.text)}" for number, task in enumerate(shown, 1)]
        if len(tasks) > len(shown):
            lines.append(self.say(request.locale, "more_tasks", count=len(tasks) - len(shown)))
        verb = "complete" if state == "active" else "reopen"
        buttons = [self._button(request, verb, task, n) for n, task in enumerate(shown, 1) if not request.alone]
        return Reply("\n".join(lines), records=tuple(task.record for task in shown), buttons=tuple(buttons))

    def _button(self, request: Request, verb: str, task: Entry, number: int) -> Button:
        return Button(self.say(request.locale, f"numbered.{verb}", number=number), f"{verb}_task", str(task.record))
