"""The rules of a note's state, as a table of events."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.model import revisions
from daimon_ls.model.events import (
    Adopted,
    AuthorWrote,
    Confirmed,
    Edited,
    Linked,
    Overlooked,
    QuestionReopened,
    Reopened,
    Replaced,
    ReplacedAgain,
    Replied,
    Resolved,
    Stated,
    StoredPin,
    Unconfirmed,
    is_meant_for,
)
from daimon_ls.model.fold import fold
from daimon_ls.model.formats.confirmations import pin_digest, reason_digest
from daimon_ls.model.notes import Adoption, Confirmation, NoteKey

OTHER = NoteKey("", "bo", "other")
HERE, THERE = {"path": "a.py", "start": 1, "end": 2}, {"path": "b.py", "start": 3, "end": 4}


def stated(item_id="a", at=1, machine=0, pin=None, **fields):
    dates = {"first_seen": at, "created": at, "held": at, "stated": at}
    pinned = pin and StoredPin(at, at, pin)
    usual = {"text": item_id, "source": (False, machine), "pin": pinned}
    return Stated(item_id, **dates | usual | fields)


def confirmed(at, item_id="a", **move):
    return Confirmed(item_id, Confirmation("Bo", at, None, event_id=f"event {at}"), **move)


def adopted(at, by="bo", **more):
    return Adopted(Adoption(by, at, f"adoption {at}"), by, **more)


def replaced(at, **how):
    return Replaced(at, "Bo", OTHER, ("other",), **how)


TYPED, WORKING, BELIEF = stated(typed=True), stated(), stated(kind="belief", typed=True)
QUESTION = stated(kind="question")
DROPPED = [QUESTION._replace(is_latest=False), AuthorWrote(5, 5)]
ANSWER = [TYPED, Linked(2, "answers", "q")]
STATES = {
    "nothing happened": ([TYPED], "open"),
    "its author resolves it": ([TYPED, Resolved("a", 2, "Ana")], "resolved"),
    "anybody retires it by name": ([TYPED, Resolved("a", 2, "Bo", "retired")], "retired"),
    "a teammate cannot resolve a decision": ([TYPED, Resolved("a", 2, "Bo", "x", False)], "open"),
    "but can a question": ([QUESTION, Resolved("a", 2, "Bo", "x", False)], "resolved"),
    "reopened later": ([TYPED, Resolved("a", 2, "Ana"), Reopened(3, "Ana")], "open"),
    "reopening wins a tie": ([TYPED, Resolved("a", 2, "Ana"), Reopened(2, "Ana")], "open"),
    "resolved again": ([TYPED, Reopened(2, "Ana"), Resolved("a", 3, "Ana")], "resolved"),
    "an unasked reopening": ([TYPED, replaced(2), Reopened(3, "Cy", False)], "superseded"),
    "retiring wins over confirming": (
        [TYPED, Resolved("a", 2, "Bo", "retired"), confirmed(3)],
        "retired",
    ),
    "a teammate replaces a decision": ([TYPED, replaced(2)], "superseded"),
    "but not a belief": ([BELIEF, replaced(2)], "open"),
    "unless they adopted it": ([BELIEF, adopted(2), replaced(3)], "superseded"),
    "which its author can": ([BELIEF, replaced(2, by_author=True)], "superseded"),
    "an agent replaces a working note": ([WORKING, replaced(2, by_agent=True)], "superseded"),
    "or retires it": ([WORKING, replaced(2, by_agent=True, retires=True)], "retired"),
    "but no typed note": ([TYPED, replaced(2, by_agent=True, by_author=True)], "open"),
    "and no confirmed one": ([WORKING, replaced(2, by_agent=True), confirmed(3)], "open"),
    "a teammate's script only proposes": ([TYPED, replaced(2, typed=False)], "open"),
    "its author's script replaces": (
        [TYPED, replaced(2, typed=False, by_author=True)],
        "superseded",
    ),
    "an agent cannot close a person's reply": (
        [stated(typed=True, is_reply=True), replaced(2, by_agent=True)],
        "open",
    ),
    "a replacement is reopened": ([TYPED, replaced(2), Reopened(3, "Ana")], "open"),
    "or reversed": ([TYPED, replaced(2), Linked(3, "supersedes", "other")], "open"),
    "and reversed back": ([TYPED, Linked(2, "supersedes", "other"), replaced(3)], "superseded"),
    "daimon's record of an edit": (
        [TYPED, stated("b", 2), Edited("b", "a", 2), Resolved("a", 3, "Ana", "superseded")],
        "open",
    ),
    "retired under its earlier id": (
        [TYPED, stated("b", 2), Edited("b", "a", 2), Resolved("a", 3, "Bo", "retired")],
        "retired",
    ),
    "a question that is let go": (DROPPED, "lapsed"),
    "there was no room to carry it": ([*DROPPED, Overlooked("no room")], "open"),
    "a quarantine kept it from being carried": ([*DROPPED, Overlooked("quarantined")], "open"),
    "it was confirmed": ([*DROPPED, confirmed(2)], "open"),
    "it was reopened since": ([*DROPPED, Reopened(6, "Ana")], "open"),
    "and let go again": ([*DROPPED, Reopened(4, "Ana")], "lapsed"),
    "it was pinned": ([QUESTION._replace(is_latest=False, never_lapses=True)], "open"),
    "a decision never lapses": ([WORKING._replace(is_latest=False)], "open"),
    "the present topic": ([stated(kind="topic"), AuthorWrote(1, 1, "a")], "open"),
    "an earlier topic": ([stated(kind="topic"), AuthorWrote(2, 2, "b")], "superseded"),
    "an answer whose question is reopened": ([*ANSWER, QuestionReopened(3, "Bo")], "retired"),
    "an answer given after that": ([*ANSWER, QuestionReopened(1.5, "Bo")], "open"),
}


@pytest.mark.parametrize(("events", "expected"), STATES.values(), ids=STATES)
def test_state(events, expected):
    closing = fold(events).closing
    assert (closing.state if closing else "open") == expected


@pytest.mark.parametrize(
    ("events", "standing"),
    [
        ([TYPED], True),
        ([WORKING], False),
        ([WORKING, confirmed(2)], True),
        ([WORKING, confirmed(2), Unconfirmed("event 2", 3)], False),
        ([stated(because="x"), confirmed(2, reason=reason_digest("x"))], True),
        ([stated(because="y"), confirmed(2, reason=reason_digest("x"))], False),
        ([stated(kind="topic", typed=True)], False),
        ([stated(typed=True, is_reply=True)], False),
    ],
)
def test_standing(events, standing):
    assert fold(events).standing == standing


def test_a_confirmation_is_of_the_words_that_were_confirmed():
    events = [TYPED, confirmed(2), stated("b", 3), Edited("b", "a", 3), confirmed(4, "b")]
    assert [one.of_earlier_text for one in fold(events).confirmations] == [True, False]


def test_a_confirmation_moves_the_note_until_its_author_pins_it_anew():
    move = confirmed(2, replaces=pin_digest(HERE), pin=THERE)
    assert fold([stated(pin=HERE), move]).moves == ((0, move),)
    assert fold([stated(at=3, pin=HERE | {"start": 2}), move]).moves == ()


def test_the_thread():
    reason, retired = replaced(2, retires=True), Resolved("a", 3, "Bo", "retired")
    assert fold([TYPED, Replied(2, OTHER, "replies")]).thread == ((OTHER, "replies"),)
    assert fold([TYPED, replaced(2, by_agent=True)]).thread == ((OTHER, "proposes"),)
    assert fold([TYPED, reason, retired, Reopened(4, "Cy", False)]).thread == ((OTHER, "retires"),)
    assert fold([TYPED, reason, retired, Reopened(4, "Bo")]).thread == ()


ORIGINAL = [stated(because="old", pin=HERE, typed=True)]


def edit(known, at, machine, **changes):
    """Return the events of an edit made on a machine that knows those events."""
    copies = [event for event in known if isinstance(event, Stated)]
    edits = [event for event in known if isinstance(event, Edited)]
    was = revisions.present(copies, edits)
    fields = {"text": was.copy.item_id, "because": was.because, "code_ref": was.pin} | changes
    versions = revisions.versions_after_edit(copies, edits, list(changes), at)
    item_id, pin = fields["text"], fields["code_ref"]
    content = {"because": fields["because"], "versions": versions, "typed": True}
    copy = stated(item_id, at, machine, pin, **content)
    return [copy, Edited(item_id, was.copy.item_id, at, machine)]


def reads(events):
    state = fold(events)
    lost = {conflict.field: conflict.lost for conflict in state.conflicts}
    return state.revision.copy.text, state.revision.because, state.revision.pin, lost


@pytest.mark.parametrize(("first", "second"), [(2, 3), (3, 2)])
def test_edits_of_different_fields_on_two_machines_all_hold(first, second):
    laptop = edit(ORIGINAL, first, 1, text="b")
    desktop = edit(ORIGINAL, second, 2, because="new", code_ref=THERE)
    assert reads([*ORIGINAL, *laptop, *desktop]) == ("b", "new", THERE, {})


def test_two_edits_of_one_field_are_reported_until_somebody_chooses():
    both = [*ORIGINAL, *edit(ORIGINAL, 2, 1, because="x"), *edit(ORIGINAL, 3, 2, because="y")]
    assert reads(both) == ("a", "y", HERE, {"because": "x"})
    assert reads([*both, *edit(both, 4, 3, text="b")])[3] == {"because": "x"}
    assert reads([*both, *edit(both, 4, 3, because="x")]) == ("a", "x", HERE, {})
    assert reads([*both, confirmed(4)])[3] == {}


def test_an_edit_that_knew_another_wins_whatever_the_clocks_say():
    ahead = [*ORIGINAL, *edit(ORIGINAL, 900, 1, text="b")]
    assert reads([*ahead, *edit(ahead, 3, 2, text="c")]) == ("c", "old", HERE, {})


def test_a_copy_carried_by_a_machine_that_missed_an_edit_does_not_undo_it():
    carried = stated(at=5, machine=2, because="old", stated=0, typed=True)
    assert reads([*ORIGINAL, *edit(ORIGINAL, 2, 1, because=None), carried])[1] is None


@pytest.mark.parametrize("writer", [{}, {"by_agent": True}, {"by_agent": True, "typed": True}])
def test_only_a_person_changes_what_a_person_typed(writer):
    restated = stated(at=5, machine=2, because="other", pin=THERE, **writer)
    assert reads([*ORIGINAL, restated]) == ("a", "old", HERE, {})


def test_an_earlier_versions_edit_sets_the_reason_and_keeps_a_newer_text():
    old_style = [stated(at=3, machine=2, because="new", typed=True), Edited("a", "a", 3, 2)]
    assert reads([*ORIGINAL, *old_style])[:2] == ("a", "new")
    assert reads([*ORIGINAL, *edit(ORIGINAL, 2, 1, text="b"), *old_style])[0] == "b"


times, ids, flags = st.integers(1, 6), st.sampled_from("abc"), st.booleans()
names = st.sampled_from(["Ana", "Bo"])
keys = st.builds(NoteKey, st.just(""), names, ids)
version_lists = st.lists(times, max_size=2).map(sorted)
copies = st.builds(
    stated,
    ids,
    times,
    st.integers(0, 2),
    st.sampled_from([None, HERE, THERE]),
    because=st.sampled_from([None, "x", "y"]),
    typed=flags,
    by_agent=flags,
    is_latest=flags,
    kind=st.shared(st.sampled_from(["decision", "question", "belief", "topic"])),
    versions=st.none() | st.fixed_dictionaries(dict.fromkeys(revisions.FIELDS, version_lists)),
)
others = st.one_of(
    st.builds(Edited, ids, ids, times, st.integers(0, 2)),
    st.builds(confirmed, times, ids),
    st.builds(Unconfirmed, times.map("event {}".format), times),
    st.builds(Resolved, ids, times, names, st.sampled_from(["retired", "superseded"]), flags),
    st.builds(Reopened, times, names, flags),
    st.builds(Replaced, times, names, keys, st.tuples(ids), flags, flags, flags, flags),
    st.builds(Replied, times, keys, st.sampled_from(["replies", "answers"])),
    st.builds(Linked, times, st.sampled_from(["supersedes", "answers"]), ids),
    st.builds(QuestionReopened, times, names),
    st.just(AuthorWrote(4, 4, "a")),
    st.just(Overlooked("no room")),
)


@given(
    st.lists(copies, min_size=1, max_size=5, unique_by=lambda copy: (copy.item_id, copy.source)),
    st.lists(others, max_size=8),
    st.randoms(),
)
def test_neither_order_nor_repeats_matter(stored, rest, random):
    events = [*stored, *rest]
    shuffled = [*events, *rest[:2]]
    random.shuffle(shuffled)
    assert fold(shuffled) == fold(events)


own_links = st.builds(Linked, times, st.sampled_from(["supersedes", "answers", "to"]), ids)


@given(copies, flags, flags, st.builds(AuthorWrote, times, times, ids), flags, st.lists(own_links))
def test_a_note_without_acts_has_the_state_that_the_general_rules_give(
    copy, never_lapses, is_reply, author, is_overlooked, links
):
    events = [copy._replace(never_lapses=never_lapses, is_reply=is_reply), author, *links]
    events += [Overlooked("no room")] if is_overlooked else []
    assert fold(events) == fold([*events, ReplacedAgain(OTHER)])  # which alone changes nothing


@given(names, st.sampled_from(["", "Ana", "Bo"]))
def test_an_act_means_one_of_two_notes_with_the_same_id(actor, whose):
    meant = [author for author in ("Ana", "Bo") if is_meant_for(author, whose, actor, True)]
    assert meant == [whose or actor]


OWNERS = {
    "nobody adopts it": ([], None, 1),
    "the last adoption counts": ([adopted(3, "cy"), adopted(2)], "cy", 3),
    "one is taken back": ([adopted(2), adopted(3, "cy"), Unconfirmed("adoption 3", 4)], "bo", 2),
    "it is as recent as its new owner": ([adopted(2, last_wrote=9)], "bo", 9),
}


@pytest.mark.parametrize("case", OWNERS)
def test_who_owns_a_note(case):
    events, owner, renewed = OWNERS[case]
    state = fold([TYPED, *events])
    assert (state.adoptions[-1].author if state.adoptions else None) == owner
    assert (state.renewed, state.confirmations) == (renewed, ())


THIRD = NoteKey("", "cy", "third")
BY_CY = Replaced(3, "Cy", THIRD, ("third",))
RIVALS = {
    "one replacement, in two folders": ([replaced(2), replaced(2)], ()),
    "two at once": ([replaced(2), BY_CY], (OTHER, THIRD)),
    "the second knew of the first": ([replaced(2), BY_CY, ReplacedAgain(THIRD)], ()),
    "it was reopened between them": ([replaced(2), Reopened(2.5, "Ana"), BY_CY], ()),
    "one only proposes": ([replaced(2, by_agent=True), BY_CY], ()),
    "one only retires it": ([replaced(2, retires=True), BY_CY], ()),
}


@pytest.mark.parametrize("case", RIVALS)
def test_two_replacements_of_one_note(case):
    events, rivals = RIVALS[case]
    assert fold([TYPED, *events]).rivals == fold([*events[::-1], TYPED]).rivals == rivals


def test_only_an_open_standing_note_outlasts_retention():
    assert not fold([TYPED]).has_aged_out(100)
    assert fold([WORKING]).has_aged_out(100) and fold([TYPED, replaced(2)]).has_aged_out(100)
