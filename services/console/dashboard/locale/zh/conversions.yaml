sentences:
  Conversions only: 仅限转化
terms:
  audit:
    conversion.create: 记录转化
    conversion.delete: 删除转化
errors:
  conflicting_options:conversion: 点击 ID 与短码只能填写一个。
  conflicting_options:conversions_key: 只读密钥和管理员密钥不能设为仅限转化。
  conflicting_options:link_or_group: 分组与短码只能填写一个。
  conversion_not_found: 没有 ID 为 {id} 的转化。
  conversions_only_key: 该 API 密钥只能记录、查看和删除转化。
  invalid_amount:negative: 金额不能为负数。如需退款，请删除该转化。
  invalid_amount:not_decimal: "{value} 不是有效的金额。请只用数字和小数点，例如 1200.50。"
  invalid_amount:over_limit: 金额不能超过 {most}。
  invalid_amount:too_fine: "{value} 的小数位数过多，{currency} 只有 {places} 位小数。"
  invalid_click_id: 这不是本工作区链接的点击 ID。
  invalid_click_id:deleted: 该点击所属链接的分组已被删除。
  invalid_click_id:length: 点击 ID 应有 {wanted} 个字符，这里有 {length} 个。请完整填写。
  invalid_currency: "{value} 不是 ISO 4217 货币代码，应形如 CNY 或 USD。"
  invalid_currency:none: 填写金额时还需要 ISO 4217 货币代码，例如 CNY 或 USD。
  invalid_time:conversion: 时间必须晚于 1970 年，且不能是将来。
  missing_field:conversion: 请填写点击 ID 或链接的短码。
  missing_field:order: 请填写订单号，这样重复提交只会计一次。
