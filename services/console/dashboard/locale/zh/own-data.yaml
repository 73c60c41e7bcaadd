sentences:
  Your own data: 自有数据
  Tie this link to an order or a customer in another system.: 把此链接与其他系统里的订单或客户关联起来。
  No two links share one. The search finds it.: 不能与其他链接重复，可以用它搜索。
  A JSON object of up to 4 KB, which comes with the link's events.: 不超过 4 KB 的 JSON 对象，会随链接的事件一起发送。
terms:
  field:
    external_id: 外部 ID
    metadata: 元数据
  column:
    external_id: 外部 ID
    metadata: 元数据
errors:
  external_id_taken: 外部 ID {id} 已被另一条链接使用。回收站里的链接在彻底删除前仍占用它的 ID。
  invalid_code:slash: 每个 / 的前后都要有名称，且名称不能是 . 或 ..。
  invalid_option:json_object: 必须是 JSON 对象，例如 {example}。
