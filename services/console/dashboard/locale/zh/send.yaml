errors:
  ambiguous_date:option: "{value} 分不清是日在前还是月在前，请写成 2027-03-31 的形式。"
  conflicting_options:links: 命名链接不能与网址模板或网址列同时使用。要用某一列的网址，请写成 名称={列名}。
  invalid_link:empty: 链接 {name} 还没有目标网址。
  invalid_link:only_opt_out: 跳转规则和 A/B 测试需要一条退订链接以外的链接。
  invalid_link:unknown: 没有名为 {name} 的链接。
  invalid_link:unnamed: "{text} 没有名称，请写成 名称=网址。"
  invalid_name:send: "{name} 不能用作名称。请使用文字、数字、_ 和 -，最多 {limit} 个字符。"
  invalid_name:twice: 名称 {name} 用了两次。
  invalid_option:weights: 请为每个版本填写 1 到 {most} 的权重；都不填则平均分配。
  repeated_value: 与第 {first} 行重复。
  too_many:links: 每行最多只能有 {limit} 条链接。
