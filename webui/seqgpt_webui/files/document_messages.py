"""What can be wrong with a document, and what was not read of it."""

from seqgpt.wording.phrase import Phrase, give_codes

NOT_A_DOCUMENT = Phrase(
    "This is no docx, PDF, txt, md, png, jpg, tiff, webp or bmp file. Save it as one."
)
NO_DOCUMENTS = Phrase(
    "There is no docx, PDF, txt, md, png, jpg, tiff, webp or bmp file in this. Give a table by "
    "itself."
)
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
PARTS_MISSING = Phrase(
    "Footnotes, page headers or other parts that the document refers to are missing ({count})."
)
OLD_WORD = Phrase("This is a file of Word 97-2003 (.doc). Open it and save it as docx.")
NOT_WORD = Phrase("The file is named .docx, but holds no Word document.")
CHARACTERS_NOT_READ = Phrase("Some characters could not be read and show as �, on pages: {pages}.")
DYNAMIC_FORM = Phrase(
    "The document is a dynamic (XFA) form, whose entries were not read. Print it to a PDF."
)
TOO_MANY_PIXELS = Phrase("The picture has more than {limit} million pixels. Save it smaller.")
TOO_MANY_SCANS = Phrase("There are more than {limit} scanned pages. Give fewer.")
SCANS_TOO_LARGE = Phrase("The scans take more than {limit} MB. Give fewer.")
NO_SUCH_SCAN = Phrase("No such page has been read from a scan.")
SCANS_NEED_A_JOB = Phrase(
    "The document has {count} scanned pages, and up to {limit} are read here. Drop it on Projects."
)
SCANS_NOT_YET = Phrase(
    "These documents are scans, which are read when the file is run. Run it first."
)
SCANS_PENDING = Phrase("These pages are scans, which are read when the file is run: {pages}.")
SCANS_DAMAGED = Phrase("These scanned pages are damaged or too large, and were not read: {pages}.")
SCANS_WITHOUT_TEXT = Phrase("No text was found on these scanned pages: {pages}.")
SCANS_DOUBTFUL = Phrase(
    "These scanned pages are hard to read, so words may be wrong or missing: {pages}."
)

give_codes("file", globals())
