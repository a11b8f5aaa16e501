version: 1
questions:
  - {name: 情感, kind: choice, labels: [正面, 负面]}
  - {name: 方面, kind: choice, labels: [价格, 质量, 服务, 物流], multi_label: true, sentiment: true}
  - {name: 推荐, kind: yes_no, ask: 作者会推荐它吗？}
