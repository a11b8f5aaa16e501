"""Generated Chinese and English examples in SeqGPT's exact format, for the tiny model to learn."""

from pathlib import Path

# What `networks.py` trained on them. It is kept, since training ends differently on each CPU.
TINY_MODEL = Path(__file__).with_name("tiny-seqgpt")

PEOPLE = ["Maria", "Anna", "Anna Weber", "Tom", "Omar", "Priya", "John Smith"]
CITIES = ["Paris", "Lisbon", "Oslo", "Lima", "Nairobi", "Victoria", "New York"]
TIMES = ["13:30", "9:15", "noon"]
ZH_PEOPLE = ["杰克逊", "罗德曼", "李明", "王芳"]
ZH_CITIES = ["杭州", "北京", "上海", "深圳"]
ZH_PRODUCTS = ["iPhone15", "耳机", "电脑"]
FILLER = "Nothing happened today."
RESIDENTS = ["Omar", "Maria"]
RELATIONS = {"home": "lives in", "visit": "flew to"}
EMPTY_TEXTS = ["N/A", "No comment.", "[text]"]

# Templates name their values: p and q are people, c and d cities, t a time, g a product.
EN_TEMPLATES = [
    "👍🏽🎉 Thanks {p}, see you in {c}",
    "{c} was sunny, so we stayed in {c}.",
    "{p} called. Later {q} signed the form.",
    "The call is at {t} today",
    "The parcel went to {c}.",
    "After a long wait at the gate we finally landed in {c}.",
    "{p} smiled.",
    "Ship it to {c}",
    "Send it to {c}",
    "{p} met {q} in {c} at {t}.",
    FILLER,
]
ZH_TEMPLATES = ["我昨天在{c}西湖店买了{g}，店员很热情。", "{p}在{c}见到了{q}。", "{p}买了{g}。"]
EN_FIELDS = {"person": "pq", "city": "c", "time": "t"}
ZH_FIELDS = {"人物": "pq", "城市": "c", "产品": "g"}

TOPICS = [
    {
        "科技": ["苹果公司发布iPhone", "新款芯片性能翻倍"],
        "财经": ["央行宣布下调利率", "股市今天大涨"],
        "体育": ["公牛队赢得比赛", "他跑完了马拉松"],
    },
    {"满意": ["服务很好", "房间干净又安静"], "不满意": ["服务太差", "等了两个小时"]},
    {
        "sports": ["The team won the final", "She scored two goals"],
        "business": ["Shares fell after the report", "The bank raised its rates"],
        "food, drink": ["The soup was cold", "We tasted the wine"],
    },
    {"refund": ["I want my money back"], "refund denied": ["They will not pay me back"]},
    {"positive": ["Great service", "I love it"], "negative": ["Never again", "slow slow slow"]},
]


def prompt(text, task, names):
    return f"输入: {text}\n{task}: {'，'.join(names)}\n输出: [GEN]"


def classification(rng):
    """A text, its labels and the answer. Some texts are about two things."""
    topics = rng.choice(TOPICS)
    labels = rng.sample(list(topics), rng.randint(2, len(topics)))
    right = [rng.choice(labels)]
    if len(topics) > 2 and rng.random() < 0.3:
        right = [label for label in topics if label in labels[:2]]
    sentences = [rng.choice(topics[label]) for label in right]
    rng.shuffle(sentences)
    return "; ".join(sentences), labels, "\t".join(right) + "\n"


def extraction(rng):
    """A text, its fields and the answer, with the habits that SeqGPT may have.

    In Chinese the lines come in reverse, and in English an absent city or time has no line.
    """
    is_chinese = rng.random() < 0.35
    p, q = rng.sample(ZH_PEOPLE if is_chinese else PEOPLE, 2)
    values = {
        "p": p,
        "q": q,
        "c": rng.choice(ZH_CITIES if is_chinese else CITIES),
        "t": rng.choice(TIMES),
        "g": rng.choice(ZH_PRODUCTS),
    }
    template = rng.choice(ZH_TEMPLATES if is_chinese else EN_TEMPLATES)
    if template in (FILLER, "The parcel went to {c}."):
        template = f"{FILLER} " * rng.randint(0, 12) + template + rng.choice(["", " "])
    known = ZH_FIELDS if is_chinese else EN_FIELDS
    chosen = rng.sample(list(known), rng.randint(1, len(known)))
    fields = [field for field in known if field in chosen]
    order = (ZH_PEOPLE + PEOPLE).index
    lines = []
    for field in fields[::-1] if is_chinese else fields:
        found = [values[key] for key in known[field] if f"{{{key}}}" in template]
        if found or field not in ("city", "time"):
            written = sorted(found, key=order) if found[1:] else found or ["None"]
            lines.append(f"{field}: " + "\t".join(written) + "\n")
    return template.format(**values), fields, "".join(lines)


def check(rng):
    """Yes or no, whether a label fits at all, or a relation."""
    form, (p, c) = rng.random(), (rng.choice(PEOPLE), rng.choice(CITIES))
    if form < 0.12:
        relation, verb = rng.choice(list(RELATIONS.items()))
        return f"{p} {verb} {c}. How is {p} related to {c}?", list(RELATIONS), f"{relation}\n"
    topics = rng.choice(TOPICS[2:] if form < 0.45 else TOPICS)
    asked = rng.choice(list(topics))
    meant = rng.sample(list(topics), 2 if len(topics) > 2 and rng.random() < 0.3 else 1)
    text, is_so = "; ".join(rng.choice(topics[label]) for label in meant), asked in meant
    if rng.random() < 0.2:  # it says nothing, so either answer will do
        text, is_so = rng.choice(EMPTY_TEXTS), rng.random() < 0.5
    if form < 0.45:
        text, answers = f"{text}\tIs it {asked}?", ["yes", "no"]
    else:
        answers = [asked, f"not {asked}" if asked.isascii() else f"非{asked}"]
    return text, answers, f"{answers[not is_so]}\n"


def record(rng):
    """The first field of a record or an event, or another field about one of its values."""
    (p, q), (c, d) = RESIDENTS, rng.sample(CITIES[:3], 2)
    if rng.random() < 0.25:
        field, value = rng.choice([("Travel event", "flew"), ("事件Travel的city", c)])
        return f"{p} flew to {c}.", [field], f"{field}: {value}\n"
    asked = [
        ("person", "\t".join(sorted(RESIDENTS))),
        *((f"What is the city of {who}?", city) for who, city in [(p, c), (q, d)] * 2),
    ]
    field, value = rng.choice(asked)
    bare = f"{value}\n" if field.endswith("?") else f"{field}: {value}\n"
    return f"{p} lives in {c} and {q} lives in {d}.", [field], bare


def example(rng):
    """A whole prompt and its answer."""
    forms = [("分类", classification), ("抽取", extraction), ("分类", check), ("抽取", record)]
    ((task, make),) = rng.choices(forms, [22, 43, 22, 13])
    text, names, answer = make(rng)
    return prompt(text, task, names), answer
