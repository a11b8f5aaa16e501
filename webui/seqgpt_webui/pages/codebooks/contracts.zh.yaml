version: 1
questions:
  - {name: 类型, kind: choice, labels: [买卖, 租赁, 劳动, 服务, 保密]}
  - name: 条款
    kind: values
    fields: {甲方: {}, 乙方: {}, 合同金额: {type: number}, 签订日期: {type: date}}
  - {name: 续约, kind: yes_no, ask: 合同会自动续约吗？}
