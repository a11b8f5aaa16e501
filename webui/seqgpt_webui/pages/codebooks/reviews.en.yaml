version: 1
questions:
  - {name: mood, kind: choice, ask: "How does the writer feel?", labels: [positive, negative]}
  - {name: about, kind: choice, labels: [price, quality, service, delivery], multi_label: true, sentiment: true}
  - {name: recommends, kind: yes_no, ask: "Would the writer recommend it?"}
