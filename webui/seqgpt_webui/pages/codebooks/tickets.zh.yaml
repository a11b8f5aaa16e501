version: 1
questions:
  - name: 主题
    kind: choice
    labels: {账单: 扣款或发票, 物流: 包裹延误或丢失, 商品: 商品质量问题, 账户: 登录或账户问题}
  - {name: 退款, kind: yes_no, ask: 客户要求退款吗？}
  - name: 要点
    kind: values
    fields: {订单号: {}, 金额: {type: number}}
