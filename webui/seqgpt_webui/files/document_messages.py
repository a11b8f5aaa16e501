"""What can be wrong with a document, and what was not read of it."""

from seqgpt.wording.phrase import Phrase, give_codes

NOT_A_DOCUMENT = Phrase("This is no docx, PDF, txt or md file.")
NO_DOCUMENTS = Phrase("There is no docx, PDF, txt or md file in this. Give a table by itself.")
SCANNED = Phrase(
    "The document has no text, only pictures at most. If it is a scan, run OCR on it first."
)
PAGES_WITHOUT_TEXT = Phrase("These pages have no text, and may be scans: {pages}.")
PROTECTED = Phrase("The document is protected by a password. Save a copy without one.")
DAMAGED = Phrase("The file is damaged ({cause}). Open it and save it again.")
TOO_MANY_PAGES = Phrase("The document has {count} pages and the limit is {limit}.")
DOCUMENT_TOO_LONG = Phrase("The document has more than {limit} characters. Split it up.")
DOCUMENT_UNPACKS = Phrase("The file unpacks to more than {limit} MB.")
TOO_MANY_DOCUMENTS = Phrase("There are more than {limit} documents.")
DOCUMENTS_TOO_MUCH = Phrase(
    "The documents take over {minutes} minutes to read or hold over {size} MB of text. Give fewer."
)
PARSER_LATE = Phrase("Reading the file took more than {seconds} seconds.")
PARSER_DIED = Phrase("The file could not be read: it is damaged, or needs too much memory.")
NO_TEXT = Phrase("The document has no text.")
PICTURES_NOT_READ = Phrase(
    "Pictures in the document were not read ({count}). If they hold text, give them as files."
)
PICTURES_ON_PAGES = Phrase("Pictures beside the text were not read, on these pages: {pages}.")
EMBEDDED_NOT_READ = Phrase("Files, charts or diagrams inside the document were not read ({count}).")
COMMENTS_NOT_READ = Phrase("Comments on the document were not read ({count}).")
DYNAMIC_FORM = Phrase(
    "The document is a dynamic (XFA) form, whose entries were not read. Print it to a PDF."
)

give_codes("file", globals())
