errors:
  invalid_credential:session: 此接口只接受 API 密钥，不接受登录会话。
  invalid_option:callback: 必须是函数名，最多 128 个英文字母、数字、_、$ 或点。
  list_too_long:depth: 按此排序只能翻到前 {limit} 条。请缩小范围，例如按日期筛选。
  list_too_long:period: 该时段内的请求超过 {limit} 条，无法统计。请选择更短的时段。
  list_too_long:tags: 匹配的标签超过 {limit} 个。请按名称搜索。
  list_too_long:whole: 列表超过单次应答的上限 {limit} 条。请分页获取。
  malformed_form:parts: 请求体不是有效的 multipart 表单。
  no_such_route:shlink: Hopline 不提供 Shlink API 的这个路由和方法。
  not_supported: Hopline 不支持此项：{why}
  tag_conflict: 标签 {tag} 已存在。
  tag_not_found: 没有链接带有标签 {tag}。
  unauthenticated:shlink: 请在 X-Api-Key 请求头中提供 API 密钥。
  unauthenticated:timed: 密钥只以哈希形式保存，无法校验限时签名。请直接把 API 密钥作为 signature 发送。
  unauthenticated:yourls: 请把 API 密钥作为 signature 发送。
