version: 1
questions:
  - {name: type, kind: choice, labels: [sale, lease, employment, services, confidentiality]}
  - name: terms
    kind: values
    fields: {buyer: {}, seller: {}, price: {type: number}, signed: {definition: date of signing, type: date}}
  - {name: renews, kind: yes_no, ask: "Does the contract renew automatically?"}
