"""What an agent is told about suggesting decisions. docs/measurements.md measures these words."""

INSTRUCTION = """\
When the user states a lasting decision, call the daimon tool remember with `quote`, their exact \
words, and carry on. It waits privately until they accept it. A decision is lasting if a teammate \
could undo or break it next month without knowing: a convention, a thing that must always or \
never happen, a rule for how to work here, or a deliberate choice of default, policy or design. \
It is often worded as a request or a correction, and may give no reason. Do not suggest a task \
that is over once it is done (fix, add, rename, test, commit), details of output, a question, a \
tentative idea, pasted text, or your own choice. Most turns have none."""
QUOTE = (
    "The user's exact words, a sentence or so from one message, when they stated this lasting"
    " decision. It then waits for them to accept it, and no teammate sees it before."
)
SOURCE = "Only for first_day: the commit or file that shows this. It then waits for the user."
NOT_TYPED = (
    "the quote is too short, or is not what the user typed in this project in the last day, so"
    " this is your own working note, without the quote, and not a suggestion"
)
