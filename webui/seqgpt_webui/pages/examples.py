"""Examples to click, each in both languages. A phrase here is a text, then its labels or fields."""

from typing import NamedTuple

from seqgpt.wording.phrase import Phrase


class Example(NamedTuple):
    name: Phrase
    text: Phrase
    names: Phrase = Phrase("", "")


CLASSIFY = [
    Example(
        Phrase("News", "新闻"),
        Phrase(
            "The central bank cut interest rates on Tuesday, and shares closed at a record high.",
            "央行周二宣布下调利率，股市收盘创下历史新高。",
        ),
        Phrase("business, sports, technology, entertainment", "财经，体育，科技，娱乐"),
    ),
    Example(
        Phrase("Sentiment", "情感"),
        Phrase(
            "We waited an hour to check in, and the room smelled of smoke. Never again.",
            "办入住等了一个小时，房间里还有烟味，再也不来了。",
        ),
        Phrase("positive, negative", "正面，负面"),
    ),
    Example(
        Phrase("Intent", "意图"),
        Phrase(
            "The headphones broke after two days and I would like my money back.",
            "耳机用了两天就坏了，我想把钱退回来。",
        ),
        Phrase("refund request, order tracking, change of address", "申请退款，查询物流，修改地址"),
    ),
    Example(
        Phrase("Entailment", "蕴含"),
        Phrase(
            "The shop is closed all day on Sundays.\tThe shop is open on Sundays.",
            "这家店周日全天休息。\t这家店周日照常营业。",
        ),
        Phrase("entailment, contradiction, neutral", "蕴含，矛盾，中立"),
    ),
]

EXTRACT = [
    Example(
        Phrase("Entities", "实体"),
        Phrase(
            "Maria Lopez, an engineer at Siemens, will move to the city of Lisbon in March.",
            "李明是联想集团的工程师，他三月份将搬到杭州工作。",
        ),
        Phrase("name of the person, company, city, month", "人物，公司，城市，时间"),
    ),
    Example(
        Phrase("Events", "事件"),
        Phrase(
            "On Monday, Northwind bought its rival Bluebird Foods for $40 million.",
            "周一，北风公司以四千万元收购了竞争对手青鸟食品。",
        ),
        Phrase("buyer, company that was bought, price, day", "收购方，被收购方，金额，时间"),
    ),
    Example(
        Phrase("A question", "问答"),
        Phrase(
            "Flight 208 was delayed by heavy fog and finally left at 13:30.",
            "208 次航班因大雾延误，最终在 13:30 起飞。",
        ),
        Phrase("What delayed the flight?\nWhen did it leave?", "航班为什么延误？\n航班几点起飞？"),
    ),
]

# For a free prompt, SeqGPT is shown its own format and any other model a plain question.
FREE_PROMPT = [
    Example(
        Phrase("An example", "一个示例"),
        Phrase(
            "Answer the question. What is the capital of Portugal?",
            "输入: 苹果公司发布iPhone\n分类: 财经，科技\n输出: [GEN]",
        ),
    )
]
