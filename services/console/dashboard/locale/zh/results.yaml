sentences:
  "%d h": "%d小时"
  "%d more clicked after the end of this curve.": 另有 %d 位在曲线所示时间之后才首次点击。
  "%d other values": 其余 %d 个值
  "%d recipients have opted out, and are left out.": "%d 位收件人已退订，不会包含在内。"
  "%s of recipients": 占收件人的 %s
  (empty): （空白）
  A new campaign for some of these recipients, with new links and the same options.: 为其中一部分收件人新建活动，生成新链接，其他设置保持不变。
  Bots left out: 不含机器访问
  By link: 按链接
  By variant: 按 A/B 版本
  By “%s”: 按“%s”
  Every row will get its links.: 每一行都会生成链接。
  Follow up: 跟进
  "Leave it empty for links alone. It can have:": 留空则只生成链接。可以使用：
  Leave it empty for links that do not expire.: 留空表示永不过期。
  Leave it empty to keep each row's own date.: 留空则沿用每一行自己的日期。
  Make the follow-up: 生成跟进活动
  Nobody has clicked yet. The results will show here.: 还没有人点击，效果数据会显示在这里。
  "Nothing is sent: you get a sheet, as before.": 不会发送任何消息，和之前一样，你会得到一份表格。
  Opt-out: 退订
  Opted out: 已退订
  Ranked by how many clicked. The bars compare the rates.: 按点击人数排序，条形表示点击率的高低。
  Rate: 点击率
  Reach, by hours since the first click: 累计点击人数（自首次点击起）
  Recipients: 收件人
  Results: 效果
  Rows with their links: 成功行数
  The first click was on %s.: 首次点击发生在 %s。
  The new links expire (%s): 新链接的过期时间（%s）
  This one: 当前
  Variant: 版本
  Wave %d: 第 %d 轮
  Waves of this send: 各轮发送
  Within %d hours: "%d 小时内"
  You see totals only. An owner can let viewers see the recipients too.: 你只能查看汇总数据。所有者可以允许查看者查看收件人信息。

terms:
  follow_up_of:
    not_clicked: 未点击的收件人，来自
    clicked: 已点击的收件人，来自
    not_converted: 未购买的收件人，来自

errors:
  erased:follow_up: 活动 {id} 的收件人信息已清除，无法跟进。
  erased:while_copying: 创建跟进活动期间，活动 {id} 有收件人信息被清除，请重试。
  field_too_large:follow_up: "{name} 超过了 {limit} 字节的上限。"
  invalid_option:audience: 请选择未点击、已点击或未购买的收件人。
  invalid_option:results_by: 请选择链接、版本或表格中的一列。
  nobody_to_follow_up: 没有符合条件的收件人。已退订的收件人不会包含在内。
  unknown_column:stale: "{name} 列是之前的活动留下的。"
