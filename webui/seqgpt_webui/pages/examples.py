"""Examples to click. A phrase here is a text, then its labels or fields."""

from typing import NamedTuple

from seqgpt.wording.phrase import Phrase


class Example(NamedTuple):
    name: Phrase
    text: Phrase
    names: Phrase = Phrase("")


CLASSIFY = [
    Example(
        Phrase("News"),
        Phrase(
            "The central bank cut interest rates on Tuesday, and shares closed at a record high."
        ),
        Phrase("business, sports, technology, entertainment"),
    ),
    Example(
        Phrase("Sentiment"),
        Phrase("We waited an hour to check in, and the room smelled of smoke. Never again."),
        Phrase("positive, negative"),
    ),
    Example(
        Phrase("Intent"),
        Phrase("The headphones broke after two days and I would like my money back."),
        Phrase("refund request, order tracking, change of address"),
    ),
    Example(
        Phrase("Entailment"),
        Phrase("The shop is closed all day on Sundays.\tThe shop is open on Sundays."),
        Phrase("entailment, contradiction, neutral"),
    ),
]

EXTRACT = [
    Example(
        Phrase("Entities"),
        Phrase("Maria Lopez, an engineer at Siemens, will move to the city of Lisbon in March."),
        Phrase("name of the person, company, city, month"),
    ),
    Example(
        Phrase("Events"),
        Phrase("On Monday, Northwind bought its rival Bluebird Foods for $40 million."),
        Phrase("buyer, company that was bought, price, day"),
    ),
    Example(
        Phrase("A question"),
        Phrase("Flight 208 was delayed by heavy fog and finally left at 13:30."),
        Phrase("What delayed the flight?\nWhen did it leave?"),
    ),
]

# For a free prompt, SeqGPT is shown its own format and any other model a plain question.
SEQGPT_PROMPT = "输入: 苹果公司发布iPhone\n分类: 财经，科技\n输出: [GEN]"
FREE_PROMPT = [
    Example(
        Phrase("An example"),
        Phrase("Answer the question. What is the capital of Portugal?"),
    )
]

BY_TASK = {"classify": CLASSIFY, "extract": EXTRACT, "generate": FREE_PROMPT, "translate": []}
