"""`forget`."""

from daimon_ls.cli.invocation import confirm, open_memory
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command, add_yes
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.acts import suggestions
from daimon_ls.memory.write.forgetting import forget, tombstones
from daimon_ls.model.errors import NoSuchNote, Refused
from daimon_ls.model.printable import one_line


def register(commands: Commands) -> None:
    about = "remove a note from your files, and hide it from the whole team for good"
    examples = 'forget r-90b7101bc869 --reason "names a client"\nforget "client name" --dry-run'
    parser = add_command(commands, "forget", _forget, about, examples)
    parser.add_argument(
        "target", nargs="?", metavar="TARGET", help="an id, or a query with one match"
    )
    parser.add_argument("--reason", metavar="TEXT", help="kept on this machine")
    parser.add_argument("--dry-run", action="store_true", help="show the note and change nothing")
    about = "finish every forget made here, and send the team any that it lacks"
    parser.add_argument("--republish", "--resume", action="store_true", help=about)
    add_yes(parser)


def _forget(args: Args, output: Output) -> None:
    if (args.target is None) != args.republish or (args.republish and args.dry_run):
        raise Refused("forget takes either a target or --republish (see daimon-ls forget --help)")
    memory = open_memory(args, output)
    if not args.dry_run:
        memory.actor.refuse_agent("forget")
    if args.republish:
        output.tell(tombstones.republish(memory))
        return
    try:
        plan = forget.plan(memory, args.target)
    except NoSuchNote:
        if len(waiting := suggestions.matching(memory, args.target)) != 1:
            raise
        _forget_suggestion(args, output, memory, waiting[0])
        return
    named = f"{plan.item_id}: {one_line(plan.text)}" if plan.text else plan.item_id
    if args.dry_run:
        report = {"item_id": plan.item_id, "dry_run": True, "publishes": plan.publishes}
        report |= {"hides": plan.hides, **plan.effects.as_json()}
        output.report(report, [f"would forget {named}", *plan.warnings])
        return
    forget.require_permission(memory, plan)
    if not plan.resumes:
        if memory.actor.is_person:
            output.say(named, *plan.warnings)
            confirm(args, "Forget it?")
        else:
            output.say(*plan.warnings)
    output.tell(forget.apply(memory, plan, reason=args.reason))


def _forget_suggestion(args: Args, output: Output, memory: Memory, one: Suggestion) -> None:
    named = f"suggestion {one.item_id}: {one_line(one.text)}"
    if args.dry_run:
        report = {"item_id": one.item_id, "dry_run": True, "publishes": False}
        output.report(report, [f"would forget {named}"])
        return
    if memory.actor.is_person:
        output.say(named)
        confirm(args, "Forget it?")
    output.tell(suggestions.forget(memory, one))
