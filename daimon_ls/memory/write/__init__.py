"""Every change to notes. Each goes through `transaction.py`, which `journal.py` makes durable.

`remember.py` adds notes with the steps in `recording/`. `acts/` changes a note that exists.
`forgetting/` and `quarantine.py` withhold text, and `backfill.py` shares what was held back.
"""
