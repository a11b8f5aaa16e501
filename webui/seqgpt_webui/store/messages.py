"""What the store refuses, and all that a job keeps on disk of why it stopped or a row failed."""

from seqgpt.wording.phrase import Phrase, give_codes

NO_SUCH_JOB = Phrase("There is no such job of yours.")
NO_SUCH_PROJECT = Phrase("There is no such project of yours.")
DISK_FULL = Phrase(
    "The disk is full or cannot be written to ({cause}). Nothing is lost: make room and go on."
)
DAMAGED = Phrase(
    "What is stored in {name} is damaged ({cause}). It is kept as it is, and can be deleted."
)
LOCKED = Phrase("{name} is held by {holder}.")
NEWER_FORMAT = Phrase("{path} is from a newer release.")
TOO_MANY_EXAMPLES = Phrase(
    "A project holds at most {count} examples and {size} MB of them. Delete some first."
)
RETRY_AFTER_END = Phrase("Failed rows can be run again once the job has ended.")
SEARCH_TOO_LONG = Phrase("A search has up to {limit} characters.")

CANCELLED_BY_ADMIN = Phrase("An admin has cancelled this job.")
PAUSED_BY_ADMIN = Phrase("An admin has paused this job. Nothing is lost, and it can be resumed.")
OTHER_MODEL = Phrase(
    "This job began with {model}, and paused when the service ran {current}. Start the service "
    "with the first and resume, or cancel the job and run it again."
)
KILLS_THE_WORKER = Phrase("The model's process died {count} times on this text.")
QUESTIONS_KILL_THE_WORKER = Phrase(
    "The model's process died {count} times on this job's questions, whatever the text. The "
    "worker's log has the details. Run the file with other wording, or resume to try again."
)
KEEPS_FAILING = Phrase(
    "This text failed {count} times, while other texts were answered. The last time: {reason}"
)
ANSWER_REMOVED = Phrase(
    "The model was not asked, since a person had answered. That answer has been deleted or no "
    "longer fits, so run the failed rows again."
)

give_codes("job", globals())
