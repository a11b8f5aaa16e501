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

# Short requests with terse labels, as a help desk has them.
REQUESTS = {
    "book room": [
        "reserve a double for the night of the 12th",
        "i need somewhere to sleep in bristol on friday",
        "do you have a suite free next weekend",
    ],
    "cancel booking": [
        "we are not coming after all, call it off",
        "please drop my reservation for tuesday",
        "how do i cancel without paying a fee",
    ],
    "late checkout": [
        "can we keep the room until two",
        "what is the latest that i can leave",
        "our flight is in the evening so we would like to stay a few more hours",
    ],
    "parking": [
        "where can i leave the car overnight",
        "is there a charger in your garage",
        "how much is a space for a van",
    ],
    "wifi": [
        "what is the network password",
        "the internet keeps dropping on the third floor",
        "my laptop will not get online",
    ],
    "lost item": [
        "i think i left my coat in 214",
        "has anyone handed in a silver watch",
        "can you post me the charger i forgot",
    ],
    "room service": [
        "send up two coffees and some toast",
        "can i get dinner brought to my door",
        "we would like a bottle of red in 31",
    ],
    "invoice copy": [
        "email me the bill from my last stay",
        "my company needs a receipt with its tax number",
        "i lost the statement you gave me at the desk",
    ],
}

# Labels that name no subject, so that no text is like them.
MOODS = {
    "positive": [
        "A warm, funny book that I did not want to end.",
        "Arrived a day early and works just as described.",
        "the best pair of boots i have owned",
        "Her voice carries the whole evening.",
        "Quiet, sturdy and easy to clean.",
        "a small marvel of patience and craft",
        "They sorted it out in five minutes.",
        "Worth every penny.",
    ],
    "negative": [
        "The plot goes nowhere and takes its time getting there.",
        "Stopped charging after a week.",
        "i waited an hour and nobody came",
        "Loud, cramped and not very clean.",
        "feels like a first draft that no one read",
        "The zip broke on the first trip.",
        "I would not buy from them again.",
        "All surface, and a dull surface at that.",
    ],
}
URGENCY = {
    "urgent": [
        "The whole site is down and we are losing orders.",
        "Water is coming through the ceiling right now.",
        "I need this fixed before the board meets at nine.",
        "Nobody in the office can sign in.",
    ],
    "not urgent": [
        "When you have a moment, the logo looks a little blurry.",
        "It would be nice to have a dark theme one day.",
        "There is a typo on the second page of the handbook.",
        "No rush, but could you update my job title?",
    ],
}

# About none of the labels of REQUESTS, nor of the help desk in TOPICS.
OFF_TOPIC = [
    "how tall is the eiffel tower",
    "who won the cup in 1998",
    "what should i feed a baby rabbit",
    "tell me a joke about pirates",
    "how long do i boil an egg",
    "is it going to snow in denver",
    "translate good morning into polish",
    "what is the square root of 841",
    "recommend a podcast on roman history",
    "my knee hurts when i climb stairs",
    "how do i prune an apple tree",
    "when is the next full moon",
    "which guitar is best for a beginner",
    "can you help with my chemistry homework",
    "why do cats purr",
    "are index funds a good investment",
    "set an alarm for six",
    "what time does the pharmacy close",
    "how do i get paint out of a carpet",
    "I am writing a novel about a lighthouse keeper.",
    "The match was called off because of fog.",
    "Our dog had six puppies last night.",
    "Is the senate voting on the bill today?",
    "I want to learn to swim.",
]

# Each text with all the labels that apply to it, which may be none.
ASPECTS = ("room", "staff", "location", "breakfast", "value")
REVIEWS = {
    "The bed was huge and the shower was hot.": ["room"],
    "Reception could not have been kinder.": ["staff"],
    "Two minutes from the station and the old town.": ["location"],
    "Fresh bread and good eggs every morning.": ["breakfast"],
    "Far too dear for what you get.": ["value"],
    "Our room was tiny, but the porter was lovely.": ["room", "staff"],
    "Cheap, and right on the beach.": ["location", "value"],
    "The waiter at breakfast forgot our coffee twice.": ["staff", "breakfast"],
    "Stained carpet, a rude manager and a noisy road outside.": ["room", "staff", "location"],
    "A bargain, with a fine buffet in the morning.": ["breakfast", "value"],
    "The wardrobe door came off in my hand.": ["room"],
    "Nobody answered the phone at the desk.": ["staff"],
    "It is a long walk from anything.": ["location"],
    "The cereal had run out by eight.": ["breakfast"],
    "We stayed here in March.": [],
    "I will be back.": [],
    "My sister told me about this place.": [],
    "Highly recommended!": [],
    "We were in town for a wedding.": [],
    "Never again.": [],
}

# Bills and letters, with the one value of each field. The other fields have none.
DOCUMENT_FIELDS = ("company", "date", "due date", "total", "delivery date", "tip")
DOCUMENTS = {
    "GREENLEAF GROCERS LTD\n14 MILL LANE\nTILL 3 NO 004417\n12/03/2024 17:42\nMILK 2L\n1.85\n"
    "RYE BREAD\n2.40\nTOTAL\n4.25\nCASH\n10.00\nCHANGE\n5.75\nVAT 0%\nTHANK YOU": {
        "company": "GREENLEAF GROCERS LTD",
        "date": "12/03/2024",
        "total": "4.25",
    },
    "PIKE HARDWARE\nSALES RECEIPT 88213\nDATE: 07-11-23\n2 X HINGE 3.50\n7.00\nWOOD GLUE\n6.20\n"
    "SUBTOTAL 13.20\nTAX 8% 1.06\nTOTAL $14.26\nVISA 4471\nRETURNS WITHIN 30 DAYS": {
        "company": "PIKE HARDWARE",
        "date": "07-11-23",
        "total": "$14.26",
    },
    "Orchard Print Co.\nInvoice 2291\nDate: 4 April 2024\nDue date: 4 May 2024\n"
    "500 leaflets 180.00\nVAT 20% 36.00\nTotal £216.00": {
        "company": "Orchard Print Co.",
        "date": "4 April 2024",
        "due date": "4 May 2024",
        "total": "£216.00",
    },
    "CAFE MIRA\nTABLE 6 GUESTS 2\n19 JAN 2025 1:15 PM\nSOUP 7.50\nPASTA 14.00\nTEA 3.00\n"
    "TIP 4.00\nTOTAL 28.50\nSEE YOU SOON": {
        "company": "CAFE MIRA",
        "date": "19 JAN 2025",
        "total": "28.50",
        "tip": "4.00",
    },
    "Northgate Water sent you this bill on 2 June 2024. Please pay the total of $61.40 by "
    "30 June 2024.": {
        "company": "Northgate Water",
        "date": "2 June 2024",
        "due date": "30 June 2024",
        "total": "$61.40",
    },
    "SUNWARD FUEL STATION\nPUMP 4\nDIESEL 31.2L @ 1.62\nAMOUNT DUE\n50.54\nCARD\n50.54\n"
    "2024-09-30 06:58\nAUTH 771902": {
        "company": "SUNWARD FUEL STATION",
        "date": "2024-09-30",
        "total": "50.54",
    },
    "Birch & Vale Furniture\nOrder of 15/08/2024\nOak table 640.00\nTotal 640.00\n"
    "We will deliver it on 02/09/2024.": {
        "company": "Birch & Vale Furniture",
        "date": "15/08/2024",
        "delivery date": "02/09/2024",
        "total": "640.00",
    },
    "HOLM PHARMACY\nREG 55120-K\nDATE 28/02/2022\nCASHIER: ANA\nPLASTERS 1 3.90\nASPIRIN 2 5.00\n"
    "TOTAL QTY 3\nTOTAL 8.90\nGST 6% 0.50\nPRINTED 28/02/2022 09:10": {
        "company": "HOLM PHARMACY",
        "date": "28/02/2022",
        "total": "8.90",
    },
    "Lakeside Dental\nDate: 9 October 2023\nCheck-up 55.00\nTotal 55.00\n"
    "Due date: 9 October 2023": {
        "company": "Lakeside Dental",
        "date": "9 October 2023",
        "due date": "9 October 2023",
        "total": "55.00",
    },
    "CITY CABS\nCAR 118\n5 DEC 2024\nFARE 18.20\nTOLL 2.00\nTOTAL 20.20": {
        "company": "CITY CABS",
        "date": "5 DEC 2024",
        "total": "20.20",
    },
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
