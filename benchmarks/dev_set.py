"""A small model-labelled set for choosing defaults, so that no test set is tuned to.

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
    ("composer", "singer", "band", "album", "award", "country", "venue"): [
        "[Lena Marsh|singer] and [Otto Brandt|singer] sang at the [Corn Exchange|venue].",
        "[The Tin Larks|band] toured [Spain|country], [Portugal|country] and [Morocco|country] "
        "after the release of [Salt Road|album].",
        "Her albums [Night Ferry|album], [Paper Suns|album] and [Low Tide|album] won her a "
        "[Polar Prize|award] and a [Brit Award|award].",
        "The season has works by [Mozart|composer], [Haydn|composer], [Ravel|composer] and "
        "[Sibelius|composer] at the [Barbican|venue].",
        "Supported by [Glass Harbour|band] and [Red Kites|band], they played [Wembley|venue].",
        "[Verdi|composer] was born in [Italy|country], and [Grieg|composer] in [Norway|country].",
    ],
    ("scientist", "university", "chemical element", "planet", "journal", "prize", "city"): [
        "[Ida Noakes|scientist] studied at [Yale University|university] and later taught at the "
        "[University of Leeds|university] and [McGill University|university].",
        "The probe flew past [Jupiter|planet], [Saturn|planet] and [Neptune|planet].",
        "The alloy is made of [iron|chemical element], [nickel|chemical element] and "
        "[cobalt|chemical element], as [Raj Menon|scientist] wrote in [Nature|journal].",
        "[Marie Curie|scientist], [Niels Bohr|scientist] and [Enrico Fermi|scientist] each won the "
        "[Nobel Prize|prize].",
        "The results appeared in [Science|journal], [Cell|journal] and [The Lancet|journal].",
        "The institute has offices in [Geneva|city], [Boston|city] and [Kyoto|city], and is led by "
        "[Paul Ferreira|scientist].",
    ],
    ("player", "team", "tournament", "stadium", "coach", "country"): [
        "[Ajax|team] beat [Benfica|team] at the [Amsterdam Arena|stadium], with goals from "
        "[Jan Visser|player] and [Luis Prado|player].",
        "He played for [Celtic|team], [Everton|team] and [Lazio|team] under [Sam Reid|coach].",
        "She won [Wimbledon|tournament], the [US Open|tournament] and the "
        "[Australian Open|tournament] in one year.",
        "The [World Cup|tournament] was held in [Japan|country] and [South Korea|country].",
        "[Mia Holt|player], [Eva Lund|player] and [Sara Diaz|player] were left out by "
        "[Tony Marsh|coach].",
    ],
}

# Texts by their label, in sets whose labels are asked together.
TOPICS = [
    {
        "Politics": [
            "Ministers met late into the night but failed to agree on the election date.",
            "Rebels and the government signed a ceasefire after talks in the capital.",
            "The senator resigned on Tuesday, citing a row over the new voting law.",
            "Thousands marched on parliament to demand that the president step down.",
            "Envoys from six nations urged the regime to free its jailed opponents.",
        ],
        "Economy": [
            "Oil prices climbed for a third day as traders worried about supply.",
            "The retailer said quarterly profit fell 12 percent on weak holiday sales.",
            "The central bank left interest rates unchanged and warned of inflation.",
            "An airline will cut 2,000 jobs and seek a loan to avoid bankruptcy.",
            "Shares of the carmaker jumped after a rival offered to buy it.",
        ],
        "Health": [
            "A new vaccine halved the number of malaria cases in a large trial.",
            "Doctors warn that children who sleep too little gain weight.",
            "The regulator recalled a painkiller that was linked to heart attacks.",
            "Hospitals are short of beds as the flu season starts early.",
            "Walking half an hour a day lowers blood pressure, a study finds.",
        ],
        "Entertainment": [
            "The sequel took $90 million at the box office in its first weekend.",
            "The singer cancelled her tour and announced a new album for spring.",
            "A low-budget comedy won the top prize at the film festival.",
            "The long-running sitcom will end after its tenth season.",
            "The actor is to make his stage debut in a revival of the musical.",
        ],
        "Computing": [
            "A flaw in the browser lets attackers take over a PC, researchers said.",
            "The chip maker showed a processor that uses half the power.",
            "The search engine added a tool that indexes files on your desktop.",
            "A free update brings video calls to older phones.",
            "The database vendor released its source code under an open licence.",
        ],
    },
    {
        "billing": [
            "I was charged twice for last month.",
            "Why is there a late fee on my invoice?",
            "Please send me a receipt for my payment.",
            "The price went up without any notice.",
        ],
        "delivery": [
            "My parcel has not arrived after two weeks.",
            "The courier left the box at the wrong house.",
            "Can you tell me where my order is?",
            "The tracking number does not work.",
        ],
        "login": [
            "I forgot my password and the reset mail never comes.",
            "My account is locked after three tries.",
            "The app keeps signing me out.",
            "I do not get the code that I need to sign in.",
        ],
        "product quality": [
            "The handle broke on the first day.",
            "The fabric is thin and the seams are coming apart.",
            "The battery lasts only an hour.",
            "It smells of plastic and the lid does not close.",
        ],
    },
]

# Labels as broad as people's own often are, so that a text touches on more than its own.
BROAD_TOPICS = {
    "Society": [
        "Census shows more people live alone. One home in three now has a single occupant, and "
        "charities say that the old are the most likely to go a week without a visitor.",
        "Court upholds ban on protest camp. Judges ruled that the city may clear the square, where "
        "families have slept since March to demand public housing.",
        "Teachers walk out over class sizes. Schools stayed shut in four provinces on Monday, and "
        "parents joined the marches in several towns.",
        "Prison numbers reach a record. Inspectors found three men to a cell, and called on "
        "ministers to give fewer short sentences.",
        "Villages empty as the young leave. The last school in the valley closed this year, and "
        "the mayor now offers a house to any family that will settle.",
    ],
    "Money": [
        "Lender doubles its profit. The bank credited higher mortgage rates and a new phone app, "
        "and promised shareholders a larger dividend.",
        "Drug maker's shares slide after trial. Investors wiped a fifth off the firm's value, "
        "though it kept its forecast for the year.",
        "Hotel chain agrees to a takeover. The buyer will pay $2.1 billion in cash and take on "
        "the debts of 140 resorts.",
        "Pension funds sell government bonds. Yields rose to a ten-year high on Thursday, and the "
        "currency fell against the dollar.",
        "Grocer warns on prices. The chain said that dearer wheat and wages would cut its margins, "
        "and that it would open fewer shops.",
    ],
    "Science": [
        "Probe finds ice in a lunar crater. The data suggest that water could be mined there, "
        "according to the space agency, which paid $80 million for the mission.",
        "Ancient teeth redraw the family tree. Researchers dated the fossils to 300,000 years ago, "
        "far earlier than others from the region.",
        "Coral recovers faster than thought. Biologists who surveyed forty reefs say that those "
        "closed to fishing grew back within a decade.",
        "Physicists hold a plasma for six minutes. The result brings fusion power a step closer, "
        "but a working plant is still decades away.",
        "Gut microbes alter memory in mice. The study, published on Wednesday, has yet to be "
        "repeated in people.",
    ],
    "Culture": [
        "Lost portrait sells for a fortune. The painting hung in a farmhouse for a century before "
        "an expert recognised the master's hand.",
        "First novel takes the book prize. The judges praised its account of three sisters in a "
        "country at war.",
        "Opera house reopens after a fire. The season begins with a new production, sung by a "
        "young cast from twelve nations.",
        "Museum returns bronze statues. They were taken by soldiers in 1897, and will go on show "
        "at home next spring.",
        "Band reunites after twenty years. Tickets for the nine concerts were gone within an hour, "
        "and a new record is to follow.",
    ],
    "Travel": [
        "Night trains return to the Alps. A bed from the coast costs less than a flight, and you "
        "wake up a short walk from the ski lifts.",
        "Island caps its visitors. Tourists must now book a day ahead and pay a small fee to step "
        "off the ferry.",
        "A weekend in the old port. Stay near the fish market, skip the queue for the cathedral, "
        "and take the tram to the beach.",
        "Airport queues ease for the holidays. Passengers can leave liquids in their bags, and "
        "are told to arrive two hours early.",
        "New trail links forty hill towns. Walkers need about three weeks, and find a guest house "
        "at the end of each stage.",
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
