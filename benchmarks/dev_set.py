"""A small model-labelled set for choosing extraction's defaults, so that no test set is tuned to.

python -m benchmarks.dev_set > dev.jsonl && seqgpt eval dev.jsonl --absent-threshold 0.9
"""

import json
import re

# Each group of sentences is labelled for its own fields.
GROUPS = {
    ("origin", "destination", "travel date", "airline", "seat class", "number of passengers"): [
        "I need a flight from [Denver|origin] to [Boston|destination] on [Friday|travel date]",
        "get me [two|number of passengers] [business class|seat class] seats "
        "to [Tokyo|destination]",
        "Does [Lufthansa|airline] fly to [Nairobi|destination] [tomorrow|travel date]?",
        "show flights leaving [Madrid|origin] [next week|travel date]",
        "Book [economy|seat class] on [Delta|airline] for [4|number of passengers] people",
        "cheapest way to get to [Oslo|destination] please",
        "We land in [Lima|destination] on [May 3rd|travel date] with [Iberia|airline].",
    ],
    ("product", "brand", "colour", "size", "price", "quantity", "store"): [
        "Order [three|quantity] [blue|colour] [towels|product] from [Ikea|store]",
        "looking for [Nike|brand] [running shoes|product] under [$80|price]",
        "Do you have this [jacket|product] in [medium|size]?",
        "add a [Samsung|brand] [monitor|product] to my basket",
        "I paid [20 euros|price] for a [large|size] [red|colour] [umbrella|product]",
        "is the [kettle|product] in stock at [Target|store]",
        "buy [12|quantity] [batteries|product]",
    ],
    ("device", "room", "temperature", "time", "duration"): [
        "turn off the [lights|device] in the [kitchen|room]",
        "Set the [thermostat|device] to [21 degrees|temperature] at [7 pm|time]",
        "run the [fan|device] for [ten minutes|duration]",
        "Is it warm in the [bedroom|room]?",
        "start the [dishwasher|device] at [midnight|time]",
        "heat the [bathroom|room] for [an hour|duration]",
    ],
    ("person", "company", "job title", "city", "country", "date", "amount of money"): [
        "[Grace Okafor|person] joined [Kestrel Air|company] as "
        "[chief engineer|job title] in [2019|date].",
        "[Harbour Steel|company] will close its plant in [Leeds|city] in [June|date].",
        "The [mayor|job title] of [Lyon|city] promised "
        "[5 million euros|amount of money] for schools.",
        "Exports from [Chile|country] fell sharply, said [Ana Ruiz|person].",
        "[Tom Becker|person] was fined [$2,000|amount of money] on [Monday|date].",
        "Heavy rain closed roads across [Kenya|country].",
        "[Bluebird Foods|company] opened a shop in [Osaka|city], [Japan|country].",
    ],
    ("recipient", "amount", "account type", "payment date", "bank"): [
        "send [50 dollars|amount] to [Priya|recipient]",
        "Move [£200|amount] into my [savings|account type] account on [the 1st|payment date]",
        "what is my [checking|account type] balance at [Barclays|bank]",
        "pay [my landlord|recipient] [tomorrow|payment date]",
        "I lost my card",
    ],
}


def rows():
    for fields, sentences in GROUPS.items():
        for sentence in sentences:
            text, spans = "", []
            for plain, value, field in re.findall(r"([^\[]*)(?:\[(.*?)\|(.*?)\])?", sentence):
                text += plain + value
                if value:
                    spans.append(
                        {"field": field, "start": len(text) - len(value), "end": len(text)}
                    )
            yield {"text": text, "fields": fields, "spans": spans}


if __name__ == "__main__":
    print(*map(json.dumps, rows()), sep="\n")
