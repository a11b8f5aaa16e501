version: 1
questions:
  - name: topic
    kind: choice
    labels: {billing: a charge or an invoice, delivery: a late or lost parcel, product: a faulty product, account: a login or account problem}
  - {name: refund, kind: yes_no, ask: "Does the customer want their money back?"}
  - name: facts
    kind: values
    fields: {order number: {}, amount: {definition: amount of money, type: number}}
