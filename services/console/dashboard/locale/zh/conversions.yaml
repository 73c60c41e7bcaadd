sentences:
  Adds each click's id to the destination under this name, so that your shop can report what was bought.: 把每次点击的 ID 以此参数名加到目标网址上，供你的商城回传订单。
  Amount: 金额
  Buyers, orders and earnings count only the event “%s”.: 购买人数、订单和收入只统计“%s”事件。
  Click id parameter: 点击 ID 参数
  "%d conversions": "%d 次转化"
  Conversion deleted: 转化已删除
  Conversion recorded: 转化已记录
  Conversions: 转化
  Have no conversion of any event: 没有任何事件的转化
  No event is named “purchase”, so buyers, orders and earnings count all of these.: 没有名为“purchase”的事件，因此购买人数、订单和收入统计以下全部事件。
  Conversions only: 仅限转化
  Currency: 货币
  Delete this conversion, as for a refund? It leaves every total, and the same order and amount will not count again.: 确定删除这条转化（例如因为退款）吗？它将从所有汇总中扣除，相同的订单和金额也不会再次计入。
  Event: 事件
  Find an order by its id: 按订单号查找
  Give a link or a campaign a click id parameter and have your shop report its orders, or upload them on a campaign's page.: 为链接或活动设置点击 ID 参数并让商城回传订单，或在活动页面上传订单。
  No conversion has this order id: 没有该订单号的转化
  No conversions in this period: 此时段内没有转化
  Order id: 订单号
  Record a conversion: 记录转化
  Refund: 退款
  Revenue: 收入
  Revenue in %s: 收入（%s）
  This order had been recorded before, and nothing was changed: 该订单此前已记录过，未作更改
  Type the whole id, as your shop sent it.: 请输入商城回传的完整订单号。
terms:
  field:
    click_id_param: 点击 ID 参数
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
  invalid_option:click_id_param: 只需填写参数名，例如 hl，最多 {limit} 个英文字母、数字、_、- 或 .。
  invalid_time:conversion: 时间必须晚于 1970 年，且不能是将来。
  missing_field:conversion: 请填写点击 ID 或链接的短码。
  missing_field:order: 请填写订单号，这样重复提交只会计一次。
