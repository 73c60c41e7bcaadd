sentences:
  "%d clicks, bots left out": 共 %d 次点击，不含机器访问
  "%d links were left as they were, having been edited or erased": "%d 条链接已被修改或清除，保持不变"
  "%d of %d bought": "%[2]d 人中有 %[1]d 人购买"
  "%d of %d clicked": "%[2]d 人中有 %[1]d 人点击"
  "%d of them had been before, and stay as they were.": 其中 %d 笔此前已记录，保持不变。
  "%d of them without clicking": 其中 %d 人未点击
  "%d orders": "%d 笔订单"
  A link's variants are compared by the conversions that come with a click id.: 链接的各版本按带有点击 ID 的转化来比较。
  A live page of totals, for someone with no account. It shows no recipient and no destination.: 一个实时的汇总页面，无需账号即可查看，不会显示任何收件人或目标网址。
  Also show results by these columns. A value is named only if %d recipients or more have it.: 同时按以下列显示效果。只有至少 %d 位收件人共有的值才会单独列出。
  Bought: 已购买
  Bought without clicking: 未点击但购买
  By who bought: 按购买率
  By who clicked: 按点击率
  Clicked and bought: 点击并购买
  Copy the report's link now: 请立即复制报告链接
  Did not buy: 未购买
  Each variant needs at least %d people.: 每个版本至少需要 %d 人。
  "Earlier orders that refunds take back: %d.": 因退款而扣回的已记录订单：%d 笔。
  Earned: 收入
  Enter the password that came with the link.: 请输入随链接提供的密码。
  Everyone is sent to variant %s: 所有人都跳转到版本 %s
  Excel or CSV, with a row for each order or item: Excel 或 CSV 文件，每笔订单或每件商品一行
  Figures as of %s (%s): 数据截至 %s（%s）
  Gets everyone: 所有人都跳转到这里
  It is not shown again. You can stop sharing it in the settings.: 链接不会再次显示。你可以在设置中停止分享。
  It is too early to tell.: 现在下结论还为时过早。
  Likely %s to %s: 可能在 %s 至 %s 之间
  Make the link: 生成链接
  No report is shared: 还没有分享任何报告
  Nothing is recorded yet.: 目前尚未记录任何订单。
  One item's, to be added up: 单件商品的金额，需要相加
  Open the report: 查看报告
  Orders: 订单数
  Password, if any: 密码（可选）
  Print: 打印
  Record %d orders: 记录 %d 笔订单
  Record the refunds: 记录退款
  Rows left out: 未计入的行
  See the results: 查看效果
  See which recipients bought. An order counts once, however often you upload it.: 看看哪些收件人下了单。同一笔订单无论上传多少次，都只计一次。
  Send everyone here: 全部跳转到这里
  Send everyone to variant %s? The short links stay the same, and you can undo it.: 让所有人都跳转到版本 %s 吗？短链接保持不变，之后可以撤销。
  Share a report: 分享报告
  Share one from the page of a campaign, or from the analytics of a link or a group.: 可以在活动页面，或链接、分组的统计页面分享报告。
  Shared report: 分享的报告
  Shared reports: 报告分享
  Stop sharing: 停止分享
  Stop sharing this report? Its link stops working at once.: 停止分享这份报告吗？其链接将立即失效。
  The campaign's column that the orders have too: 活动表格与订单共有的列
  The difference so far could be chance.: 目前的差异可能只是偶然。
  The first %d: 前 %d 行
  The order's total: 整笔订单的总额
  The orders are recorded.: 订单已记录。
  The report is no longer shared: 已停止分享该报告
  Upload orders: 上传订单
  Variant %s is ahead, by more than chance would explain.: 版本 %s 领先，差距已超出偶然波动的范围。
  Whoever has one of these links sees its totals, with no account.: 任何拿到这些链接的人，无需账号即可查看汇总数据。
  With no column of amounts, they add no revenue.: 没有金额列时，这些订单不计收入。
  With no column of dates, orders from before the campaign count too.: 没有日期列时，活动之前的订单也会计入。

terms:
  audit:
    campaign.add_orders: 上传订单
    share.create: 分享报告
    share.end: 停止分享报告
    share.open: 分享的报告被查看
  order_field:
    match: 活动表格中的列
    match_column: 订单中对应的列
    id_column: 订单号
    amount_column: 金额
    refund_column: 要扣除的退款
    currency_column: 币种列
    date_column: 下单时间
    status_column: 订单状态
    paid_statuses: 其他表示已付款的状态
    amount_per: 每行金额是
    currency: 默认币种
    decimal_mark: 金额写法
    date_order: 日期写法
    encoding: 编码
    sheet: 工作表
    header_row: 表头所在行
    delimiter: 分隔符
    tz: 时区
    event: 事件名称
    file: 文件
  order_reason:
    not_a_recipient: 不是收件人
    before_campaign: 早于活动
    repeated_order: 订单重复
    not_paid: 未付款、已取消或已退款
    unknown_status: 状态无法识别
    partial_order: 缺少部分商品
    other: 单元格无法读取

errors:
  ambiguous_amount: 金额 {amount} 有歧义：其中的符号可能是小数点，也可能是千位分隔符。请选择金额写法。
  ambiguous_amount:equal: 第 {first} 行的订单还有其他行，且金额相同。请选择每行金额是订单总额还是单件商品的金额。
  ambiguous_amount:items: 第 {first} 行的订单还有其他行，且金额不同。请选择每行金额是订单总额还是单件商品的金额。
  ambiguous_amount:refund: 第 {first} 行的订单在多行中有相同的退款金额。如果需要相加，请把该列改名为“商品退款金额”；如果只扣一次，请改名为“订单退款金额”。
  ambiguous_column:some_dates: 只有部分行有日期：{columns}。请选择表示下单时间的列；选择“无”则不限日期。
  ambiguous_column:refund: 如果金额尚未扣除退款，请选择“{header}”列；如果已经扣除，请选择“无”。
  invalid_currency:refund: 退款的币种与订单不同。
  ambiguous_currency: 符号 {sign} 有歧义，可能是 {choices}。请填写币种。
  before_campaign: 下单时间早于活动。
  conflicting_options:share: 请在活动、分组和链接中只指定一个。
  conflicting_options:share_columns: 只有活动才能按列显示。
  edited_since_winner: 这条链接的目标网址之后被修改过，请改为在历史记录中恢复到之前的版本。
  has_winner: 所有人已跳转到版本 {name}，请先撤销。
  invalid_amount:cell: 这不是大于或等于零的金额，应写作 1,200.00 或 1.200,00 等。
  invalid_currency:items: 同一笔订单在第 {first} 行使用了另一种货币。
  missing_currency:order: 金额没有注明币种。请填写币种，例如 CNY 或 USD。
  missing_field:match: 请选择两份表格共有的列，例如手机号。
  missing_field:order_id: 请选择订单号所在的列，每笔订单据此只计一次。
  missing_value:order: 单元格为空。
  no_ab_test: 这里没有 A/B 测试，测试至少需要两个版本。
  no_winner: 还没有选定胜出的版本，无需撤销。
  not_a_recipient: 活动中没有与之匹配的收件人。
  not_a_recipient:masked: 店铺导出时隐藏了部分内容。请导出完整内容，或改用其他列匹配。
  not_paid: 订单未付款、已取消或已退款。
  partial_order: 该订单已记录的金额是 {recorded}，大于这里各行之和，因此保持不变。请上传它的全部商品，或选择每行金额是整笔订单的总额。
  password_needed:share: 查看这份报告需要密码。
  personal_link: 这是某位收件人的专属链接，其报告只涉及一个人。请改为分享活动。
  repeated_order: 该订单也出现在第 {first} 行，只计入那一行的金额。如果每行是单件商品的金额，请选择相加。
  share_not_found: 这份报告不存在，或已停止分享。
  too_many_rows:orders: 文件超过了 {limit} 笔订单或 {megabytes} MB 内容的上限，请拆分后再上传。
  unknown_status: 无法确定该状态是否表示已付款。如果是，请填入“其他表示已付款的状态”。
  unknown_status:credit: 该订单已退款，而第 {other} 行的负数金额可能是这笔退款，也可能是优惠。请用单独一列给出退款金额。
  unknown_status:mixed: 该订单在第 {first} 行是已付款，在本行是已退款。如果每行是单件商品的金额，请选择相加；否则请用单独一列给出退款金额。
  unknown_variant: 没有版本 {name}。可选的版本：{names}
  wrong_password:share: 密码错误。
