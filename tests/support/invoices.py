"""Made-up invoices and orders, with their right values."""

import random

_SHOPS = ("Alder", "Birch", "Cedar", "Dunmore", "Elm", "Fernhill", "Granite", "Harbour", "Iris")
_TRADES = ("Trading", "Bakery", "Hardware", "Books", "Garage")
_GOODS = ("chairs", "lamps", "desks", "kettles", "rugs", "shelves", "mugs", "clocks")
_PEOPLE = (
    "张伟",
    "王芳",
    "李娜",
    "刘洋",
    "陈静",
    "杨帆",
    "赵磊",
    "黄敏",
    "周杰",
    "吴倩",
    "徐涛",
    "孙丽",
)
_CITIES = ("杭州", "北京", "上海", "深圳", "成都", "武汉", "南京", "西安")

INVOICE_FIELDS = {"shop": {"one": True}, "total": {"type": "money", "one": True}}


def invoice(number):
    """Its total is neither its first amount, its last nor its largest."""
    rng = random.Random(number)
    shop = f"{rng.choice(_SHOPS)} {rng.choice(_TRADES)} {rng.choice(['Ltd', 'and Sons'])}"
    prices = [rng.randint(100, 4000) / 100 for _ in range(rng.randint(2, 4))]
    total = f"{sum(prices):.2f}"
    lines = [
        shop,
        f"Invoice {number}",
        *(f"{rng.choice(_GOODS)} {price:.2f}" for price in prices),
        f"{rng.choice(['Total', 'Amount due'])} {total}",
        "Cash 200.00",
        f"Change {200 - sum(prices):.2f}",
    ]
    return "\n".join(lines), {"shop": [shop], "total": [total]}


def order(number):
    rng = random.Random(number)
    goods, counts = rng.sample(_GOODS, 2), map(str, rng.sample(range(2, 90), 2))
    records = [{"goods": name, "count": count} for name, count in zip(goods, counts, strict=True)]
    wanted = " and ".join(f"{record['count']} {record['goods']}" for record in records)
    return f"Order A{number}: please send {wanted} soon.", records


def chinese_trip(number):
    rng = random.Random(number)
    person, city = rng.choice(_PEOPLE), rng.choice(_CITIES)
    template = rng.choice(
        ["{p}昨天去了{c}出差。", "听说{p}已经搬到{c}了。", "在{c}见到了{p}，很高兴。"]
    )
    return f"{number}号：{template.format(p=person, c=city)}", {"姓名": [person], "城市": [city]}
