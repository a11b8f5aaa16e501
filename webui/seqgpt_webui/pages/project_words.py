"""The wording of projects, themes, charts and rows."""

from seqgpt.wording.phrase import Phrase

# Projects
PROJECT = Phrase("Project")
PROJECT_HINT = Phrase(
    "A project keeps a file's questions and every answer that you check, and learns from them "
    "for the next file. Drop a file above to begin."
)
PROJECT_NAME = Phrase("The project's name")
SAVE = Phrase("Save")
SAVED = Phrase("Saved.")
OPEN_PROJECT = Phrase("Import a project or an archive")
KEEP_IN_PROJECT = Phrase("Keep as a project")
NOT_SAVED = Phrase("Not saved yet")
GAIN = Phrase(
    "{question}: with what it has learnt, the model gets {after} right instead of {before}. "
    "That was tested on {count} checked rows, each left out in turn."
)
NO_GAIN = Phrase(
    "{question}: learning does not clearly help yet ({before} to {after} right, on {count} "
    "checked rows), so the model's answers stand."
)
NOT_LEARNT_YET = Phrase("The latest changes will be learnt at the next use.")
LEARNING_IS_OFF = Phrase("Learning is off. Texts that were checked are still remembered.")
LEARN_NOW = Phrase("Learn now")
MAY_SKIP = Phrase("Leave the model out where the learned answer alone is as right")
TRY_A_TEXT = Phrase("Paste a text to try")
ADD_KNOWN = Phrase("Keep them as examples")
ADDED_KNOWN = Phrase(
    "New examples: {new}. Earlier answers replaced by the file's: {replaced}. The same as "
    "before: {same}."
)
CONFIRM_MERGE = Phrase(
    "“{new}” is a label already. Merging gives it all the answers of “{old}”, and cannot be undone."
)
MERGE_LABELS = Phrase("Merge them")
RENAME = Phrase("Rename")
MAKE_LINK = Phrase("Share by a link")
LINK_FOR = Phrase("A link for")
ROLE_REVIEWER, ROLE_OWNER = Phrase("a reviewer"), Phrase("an owner")
LINK_FOR_REVIEWER = Phrase(
    "Whoever opens this link can read the project, run files in it and check rows. It is shown "
    "only now."
)
LINK_FOR_OWNER = Phrase(
    "Whoever opens this link can also change the questions, share the project and delete it. It "
    "is shown only now."
)
LINK_NUMBER = Phrase("Link {number}, for {role}")
NOT_OPENED = Phrase("Nobody has opened it")
REVOKE = Phrase("Revoke")
CONFIRM_REVOKE = Phrase(
    "Revoke this link? Those who came in by it will be out. Their answers stay."
)
YOU_REVIEW = Phrase(
    "You are a reviewer here. An owner changes the questions and shares the project."
)
EXPORT = Phrase("Export the examples")
ARCHIVE = Phrase("Archive it all")
CONFIRM_FORGET = Phrase(
    "Delete this project, with its examples and its jobs? It can be restored for a while."
)
RUN_AGAIN = Phrase("Run again")
WITHOUT_MODEL = Phrase(
    "Without the model: {remembered} rows that a person had answered, {skipped} by learning alone."
)
SOURCE_MODEL = Phrase("model")
SOURCE_LEARNED = Phrase("learned")
SOURCE_PERSON = Phrase("person")

# What is a visitor's
RECENTLY_DELETED = Phrase("Recently deleted")
KIND_JOB, KIND_PROJECT = Phrase("Job"), Phrase("Project")
DAYS_LEFT = Phrase("Days left: {count}")
RESTORE = Phrase("Restore")
REMOVE_FOR_GOOD = Phrase("Delete for good")
CONFIRM_REMOVE = Phrase("Delete it for good? This cannot be undone.")
PERSONAL_LINK = Phrase("My personal link")
KEEP_PERSONAL_LINK = Phrase(
    "Keep this link. It brings you back to your jobs and projects in another browser, or after "
    "cookies are cleared. Whoever has it is you, so share a project by its own link."
)
SIGNED_AS = Phrase("Your answers are signed “{name}”.")
FOLLOW_PERSONAL_LINK = Phrase(
    "This is a personal link. Use it only if it is your own: its holder sees all that you do here."
)
KEEP_PRESENT_LINK = Phrase(
    "This browser has work under another link. Copy that first, for it is the only way back to it:"
)
IT_IS_MINE, NOT_NOW = Phrase("It is mine"), Phrase("Cancel")
SIGNED_IN = Phrase("You are signed in as “{name}”, so no personal link is needed.")

# Themes
SUGGEST_THEMES = Phrase("No labels yet? Suggest themes")
THEMES_FOR_ROWS = Phrase("Suggest themes for these rows")
THEME_NAME = Phrase("Theme's name")
THEME_SIZE = Phrase("{count} texts")
FEWER, MORE = Phrase("Fewer"), Phrase("More")
SPLIT, DROP = Phrase("Split"), Phrase("Drop")
MERGE = Phrase("Merge the ticked")
TICK_TWO = Phrase("Tick two or more themes first.")
USE_THEMES = Phrase("Use as labels")
ADD_THEMES = Phrase("Add to the labels")
NEW_THEMES = Phrase("New themes, from the rows that fit no label")
SEVERAL_THEMES = Phrase("A text that raises several subjects counts for each.")
IS_A_LABEL = Phrase("This is a label already, and stays as it is. Rename the theme to add it.")
WITHOUT_THEME = Phrase("Texts with no theme: {count}.")
NON_ANSWERS = Phrase("Non-answers such as “n/a”, counted apart: {count} rows.")
UNFITTED_ROWS = Phrase("{count} rows fit no label")
DOUBTFUL_ROWS = Phrase("{count} rows have no label with a confidence of {share}")
FIND_NEW_THEMES = Phrase("Suggest new themes")
FORCED_LABELS = Phrase(
    "Every row has to take a label of “{name}”, so a new subject can go unnoticed. "
    "Under Questions, its Options can name a label for rows that fit none."
)

# Charts
SPLIT_BY = Phrase("Split by")
NOTHING_SPLIT = Phrase("Nothing")
GROUP_AS = Phrase("Group as")
BY_VALUE, BY_MONTH, BY_WEEK = (
    Phrase("Values"),
    Phrase("Months"),
    Phrase("Weeks"),
)
DAY_FIRST = Phrase("3 April 2005")
MONTH_FIRST = Phrase("March 4, 2005")
YEAR_FIRST = Phrase("2003 April 5")
SHOWN_ROWS = Phrase("Rows of")
OF_JOB = Phrase("This file")
OF_PROJECT = Phrase("All files")
OF_EXAMPLES = Phrase("Checked examples")
SAVE_PICTURE = Phrase("Save as a picture")
AS_TABLE = Phrase("The figures")
DATE_ORDER = Phrase("Order of 03/04/05")
BY_MEAN = Phrase("Means")
FELT = Phrase("Sentiment")
ONLY_POSITIVE = Phrase("Positive only")
ONLY_NEGATIVE = Phrase("Negative only")
NO_DIFFERENCE = Phrase("No difference is beyond chance.")
REPORT_AS_PAGE = Phrase("Report")
REPORT_IN_WORD = Phrase("Report in Word")
OWN_COUNTS = Phrase(
    "These are the model's own counts, with any corrections. Check a random sample, 20 rows or "
    "more in a group, to correct them for its errors."
)
ARE_CORRECTED = Phrase(
    "Bars are the answers as they stand. Corrected shares allow for the errors seen in the "
    "random sample, with 95% intervals."
)
NO_DATE = Phrase("Rows with no readable date: {count}.")
CLICK_A_BAR = Phrase("Click a bar to see its rows.")

REPEATS = Phrase("Rows that more than one file has are counted once. Repeats left out: {count}.")

# Rows
SEARCH = Phrase("Search")
ANY = Phrase("Any")
SOURCE = Phrase("Source")
UNDER = Phrase("under {share}")
SORT = Phrase("Order")
IN_ORDER = Phrase("As in the file")
LEAST_SURE, SUREST = (
    Phrase("Least sure first"),
    Phrase("Surest first"),
)
GO_TO_ROW = Phrase("From row")
ROW_RANGE = Phrase("{first}–{last} of {count}")
NO_TEXT = Phrase("(no text)")
NO_MATCH = Phrase("No row matches.")
EARLIER, LATER = Phrase("Previous"), Phrase("Next")
TICK, TICK_ALL = Phrase("Tick"), Phrase("Tick all")
SET_TICKED = Phrase("Set the ticked rows to…")
TICK_FIRST = Phrase("Tick some rows first.")
DELETE_TICKED = Phrase("Delete the ticked")
CONFIRM_DELETE_TICKED = Phrase("Delete these examples?")
DOWNLOAD_SHOWN = Phrase("Download these rows")
# The list, and what stands above a step
PROJECTS = Phrase("Projects")
MY_PROJECTS = Phrase("My projects")
ALL_PROJECTS = Phrase("All my projects")
NEW_PROJECT = Phrase("New project")
RECENT_FILES = Phrase("Recent files")
SHOW_MORE = Phrase("Show {count} more")
NOT_RUN_YET = Phrase("Not run yet")
SHARED_WITH_YOU = Phrase("shared with you")
RESTORED = Phrase("It is back.")
YOU = Phrase("You")
KNOWN_BY_BROWSER = Phrase(
    "This browser is your key. Keep your personal link to come back from another."
)
YOUR_NAME = Phrase("Your name, for your colleagues")
STEPS = Phrase("Steps")
STEP_DATA = Phrase("Data")
STEP_QUESTIONS = Phrase("Questions")
STEP_CHECK = Phrase("Check")
STEP_FINDINGS = Phrase("Findings")
SETTINGS = Phrase("Settings")
ONE_FILE, COUNT_FILES = Phrase("1 file"), Phrase("{count} files")
ONE_QUESTION, COUNT_QUESTIONS = Phrase("1 question"), Phrase("{count} questions")
ONE_ROW, COUNT_ROWS = Phrase("1 row"), Phrase("{count} rows")
NEXT_QUESTIONS = Phrase("Next: the questions")
NEXT_CHECK = Phrase("Next: check some rows")
NEXT_FINDINGS = Phrase("Next: the findings")
NEXT_FILE = Phrase("Next: add a file")
NOT_A_MEMBER = Phrase(
    "You are not in this project, or it has been deleted. An owner can invite you with a link "
    "from its Settings."
)
ALREADY_RUN = Phrase("This file has been run.")
TO_ITS_PROJECT = Phrase("Open its project")
IS_OUTDATED = Phrase("The questions have changed since this file was run.")
DOWNLOAD_ANSWERS = Phrase("Download with the answers")

# Settings
MEMBERS = Phrase("Members")
MEMBERS_HINT = Phrase(
    "Send a colleague a link, and check rows together. Nobody is given the same row."
)
UNNAMED_HINT = Phrase(
    "With a name it is listed under My projects, and its checked answers outlast its file."
)
LEARNING = Phrase("Learning")
LEARNS = Phrase("Learn from the checked rows, for the next files")
TAKE_AWAY = Phrase("Archive or delete")
ARCHIVE_HINT = Phrase(
    "An archive has the questions, the checked answers and every file. Import it from the list "
    "of projects."
)

# Findings
ROWS = Phrase("Rows", context="rows")
NOTHING_CHECKED = Phrase("Nobody has checked these answers yet.")
COMMONEST_VALUES = Phrase("The commonest values")
SUGGESTED_THEMES = Phrase("Suggested themes")
MORE_THEMES = Phrase("Suggest more labels")
THEMES_HINT = Phrase("Use them as they are, rename some, or tick only those that you want.")
OPEN_IN_CHECK = Phrase("Open in Check")
DOWNLOAD_ALL = Phrase("Download all the files as one")
SOME_OUTDATED = Phrase(
    "These were run with earlier questions, so their answers may not compare: {names}. "
    "Run them again under Data."
)
