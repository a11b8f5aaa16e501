"""The titles of long work, and what ends it."""

from seqgpt.wording.phrase import Phrase, give_codes

JOB = Phrase("A file job", "文件任务")
PREPARING = Phrase("Preparing texts", "正在准备文本")
READING = Phrase("Reading a file", "正在读取文件")
WRITING = Phrase("Writing a download", "正在生成下载文件")
WRITING_ANSWERS = Phrase("Scoring the rows again", "正在重新计算各行的结果")
COUNTING = Phrase("Counting answers", "正在统计结果")
ENCODING = Phrase("Encoding texts: {done} of {count}", "正在编码文本：{done} / {count}")
SCORING = Phrase(
    "Testing the model on examples: {done} of {count}", "正在用示例测试模型：{done} / {count}"
)
LEARNING = Phrase("Learning from {count} examples", "正在从 {count} 条示例中学习")
GROUPING = Phrase("Grouping {count} texts", "正在归类 {count} 条文本")
NEEDS_TOO_MUCH = Phrase(
    "That needs more than the {size} GB of memory that one file may take. Split the file, or save "
    "it as CSV.",
    "所需内存超过了单个文件可用的 {size} GB。请拆分文件，或另存为 CSV。",
)

give_codes("work", globals())
