"""Varied Chinese and English requests, each with a known answer in SeqGPT's format."""

import random
from dataclasses import dataclass

EN = {
    "fields": ("person", "company", "city", "date"),
    "labels": ("business", "sports", "technology", "travel"),
    "values": (
        ["Maria Lopez", "Omar Haddad", "Priya Nair", "Tom Becker", "Grace Okafor"],
        ["Northwind Traders", "Bluebird Foods", "Harbour Steel Works", "Kestrel Air"],
        ["Lisbon", "Nairobi", "San Diego", "Kuala Lumpur"],
        ["last Monday", "3 March", "early June", "Friday morning"],
    ),
    "openings": [
        "{0} of {1} told reporters in {2} on {3} that the plan would go ahead.",
        "On {3}, {1} named {0} as the new head of its office in {2}.",
        "Speaking in {2} on {3}, {0} said that {1} had missed its target.",
    ],
    "fillers": [
        " Shares rose by four percent after the news.",
        " The team had been training for the final since spring.",
        " Customers complained that the new app kept crashing.",
        " Flights were delayed for hours by heavy fog.",
        " Nobody expects a decision before the end of the year.",
        " Analysts were surprised.",
    ],
}
ZH = {
    "fields": ("人物", "公司", "城市", "时间"),
    "labels": ("财经", "体育", "科技", "旅游"),
    "values": (
        ["李明华", "王晓芳", "欧阳晨", "陈建国", "赵雨桐"],
        ["北风贸易公司", "青鸟食品集团", "海港钢铁厂", "红隼航空"],
        ["杭州", "乌鲁木齐", "深圳", "哈尔滨"],
        ["上周一", "三月三日", "六月初", "周五上午"],
    ),
    "openings": [
        "{3}，{1}的{0}在{2}对记者表示，这项计划将如期推进。",
        "{1}于{3}宣布，由{0}担任{2}分部的新任负责人。",
        "{0}{3}在{2}发言时承认，{1}今年没有完成既定目标。",
    ],
    "fillers": [
        "消息公布后股价上涨了百分之四。",
        "球队从春天起就一直在为决赛做准备。",
        "不少用户抱怨新版应用频繁闪退。",
        "受大雾影响多个航班延误数小时。",
        "外界普遍认为年底之前不会有结论。",
        "分析人士感到意外。",
    ],
}


@dataclass(frozen=True)
class Case:
    kind: str
    text: str
    names: tuple[str, ...]
    answer: str


def cases(kind, count, fillers=(1, 1), seed=0, absent=0):
    """Languages alternate. `fillers` is the least and most sentences after the first.

    The last `absent` fields are answered with None.
    """
    rng = random.Random(seed)
    made = []
    for number in range(count):
        language = (ZH, EN)[number % 2]
        values = [rng.choice(options) for options in language["values"]]
        text = rng.choice(language["openings"]).format(*values)
        text += "".join(rng.choices(language["fillers"], k=rng.randint(*fillers)))
        if kind == "classify":
            made.append(Case(kind, text, language["labels"], rng.choice(language["labels"]) + "\n"))
        else:
            lines = zip(language["fields"], values[: 4 - absent] + ["None"] * absent, strict=True)
            made.append(
                Case(kind, text, language["fields"], "".join(f"{f}: {v}\n" for f, v in lines))
            )
    return made
