sentences:
  "%d used so far": 已使用 %d 次
  A/B test: A/B 测试
  Add a rule: 添加规则
  Add a variant: 添加版本
  Advanced: 高级设置
  Any: 不限
  Any, or CN, US: 不限，或 CN, US
  Any, or zh, en: 不限，或 zh, en
  App: 应用
  Ask visitors for a password first.: 访客需先输入密码才能访问。
  Click limit: 点击次数上限
  Close: 关闭
  Country codes: 国家或地区代码
  Create link: 创建链接
  Created: 已创建
  Delete %s for good? This cannot be undone, and its code can never be used again.: 确定彻底删除 %s 吗？此操作无法撤销，短码也不能再次使用。
  Disable this link: 停用此链接
  Error correction: 容错率
  Expires: 过期时间
  Fallback URL: 备用网址
  Go back to before this: 回退到此次修改前
  Go to: 跳转到
  Kind of redirect: 跳转方式
  Leave empty for a random one: 留空则自动生成
  Leave empty to keep the current one: 留空则保持原密码
  Link saved: 链接已保存
  Move to recycle bin: 移入回收站
  New link: 新建链接
  No limit: 不限
  Nothing was changed: 没有任何改动
  Only your team sees this: 仅团队内部可见
  Pass the short link's query string on to the destination: 将短链接上的查询参数透传给目标网址
  Remove the password: 取消密码
  Reuse an identical link that was made with this option: 若已用此选项创建过完全相同的链接，则直接复用
  Schedule and limits: 有效期和次数
  Send visitors elsewhere by device, app, country or language. The first match wins.: 按设备、应用、国家或语言跳转到不同网址，以最先匹配的规则为准。
  Share visitors among these pages instead of the destination. Each visitor keeps theirs.: 按权重把访客分流到以下页面（代替目标网址），同一访客始终看到同一版本。
  Short code: 短码
  Size: 尺寸
  Start or end at a set time, or after so many clicks.: 定时生效、定时过期，或达到点击次数后失效。
  Starts: 生效时间
  System: 操作系统
  Targeting rules: 定向规则
  The earlier destination is back: 已恢复为之前的目标网址
  The kind of redirect, and what happens to a query string.: 跳转方式，以及是否透传查询参数。
  This link: 当前链接
  Title: 标题
  Weight: 权重
  Differs from page to page: 各页面不同
  Make these changes: 确认回退
  Move down: 下移
  Move up: 上移
  No password: 无密码
  "Nobody goes here while there is an A/B test: its pages take this one's place.": A/B 测试期间没有访客会跳转到这里，他们会被分流到测试页面。
  Not ticked: 未勾选
  The link already leads where it did then.: 链接现在的跳转目标与当时相同。
  "These are written into every web address of this link: its destination, rules, variants and fallback.": 这些参数会写入此链接的每个网址：目标网址、定向规则、测试版本和备用网址。
  This also undoes every later change to where visitors go. The other options stay as they are.: 此后对跳转目标的所有修改也会一并撤销，其他选项保持不变。
  Ticked: 已勾选
  Visitors who match no targeting rule go here.: 不符合任何定向规则的访客跳转到这里。
  Where visitors go once the link is disabled, expired or used up.: 链接停用、过期或次数用完后，访客将跳转到这里。

terms:
  state:
    active: 有效
    scheduled: 未开始
    disabled: 已停用
    expired: 已过期
    used_up: 次数已用完
    blocked: 已屏蔽
    deleted: 在回收站中
  change:
    update: 已编辑
    delete: 已移入回收站
    restore: 已恢复
    purge: 已彻底删除
    block: 已被管理员屏蔽
    unblock: 已解除屏蔽
    revert: 已回退到之前的目标网址
    rewrite: 已随分组批量修正
    undo: 已撤销批量修正
  field:
    url: 目标网址
    title: 标题
    tags: 标签
    disabled: 停用此链接
    starts_at: 生效时间
    expires_at: 过期时间
    max_clicks: 点击次数上限
    fallback_url: 备用网址
    forward_query: 参数透传
    redirect_status: 跳转方式
    rules: 定向规则
    variants: A/B 测试
    password: 密码
  redirect:
    "301": 永久跳转
    "302": 临时跳转（推荐）
    "307": 临时跳转，保留请求方法
    "308": 永久跳转，保留请求方法
  utm:
    utm_source: 来源
    utm_medium: 媒介
    utm_campaign: 活动名称
    utm_term: 关键词
    utm_content: 内容
  utm_example:
    utm_source: wechat
    utm_medium: sms
    utm_campaign: spring_sale
    utm_term: shoes
    utm_content: banner

errors:
  batch_too_large: 一批最多只能有 {limit} 条链接。
  blocked_host: 管理员已禁止创建指向 {host} 的链接。
  code_space_full: "{host} 上 {length} 位的短码即将用完，请增加分组的短码长度。"
  country.invalid_option:condition: 请填写两位字母的国家或地区代码，例如 CN、US。
  immutable_field: 该项创建后不能修改，请新建链接。
  invalid_code:bytes: 短码不能超过 {limit} 字节。
  invalid_code:character: 短码不能包含 {character}。
  invalid_code:empty: 短码不能为空。
  invalid_host:bytes: 域名长度必须在 1 到 {limit} 字节之间。
  invalid_host:spelling: "{host} 不是有效的域名。"
  invalid_name:group: 请填写分组名称。
  invalid_option:before_start: 过期时间必须晚于生效时间。
  invalid_option:bytes: 必须为 {length} 字节。
  invalid_option:calls: 必须有 1 到 {most} 项。
  invalid_option:code_length: 这种短码方式的长度必须在 1 到 {most} 之间。
  invalid_option:condition: "{value} 不是该条件可用的值。"
  invalid_option:count: 必须在 0 到 {most} 之间。
  invalid_option:default_group: 默认分组不能归档。
  invalid_option:hash: 不是 Hopline 生成的密码哈希。
  invalid_option:no_condition: 请为这条规则至少设置一个条件。
  invalid_option:redirect_status: 跳转类型只能是 301、302、307 或 308。
  invalid_option:up_to: 必须在 1 到 {most} 之间。
  invalid_option:year: 必须在 1970 年至 9999 年之间。
  invalid_tag: 标签不能为空。
  invalid_text: 不能包含制表符、换行等控制字符。
  invalid_text:encoding: 不是有效的 UTF-8 文本。
  invalid_time:form: 请填写 1970 年至 9999 年之间的日期和时间。
  invalid_url:backslash: 域名中不能有反斜杠。
  invalid_url:control: 网址不能包含制表符、换行等控制字符。
  invalid_url:encoding: 网址不是有效的 UTF-8 文本。
  invalid_url:host: "{host} 不是有效的域名和端口。"
  invalid_url:no_host: "{scheme}:// 之后必须紧跟域名。"
  language.invalid_option:condition: 请填写语言代码，例如 zh、en-GB。
  link_not_deleted: 只有回收站中的链接才能彻底删除。
  link_not_found: 该链接不存在或已被删除。
  link_not_found:in_bin: 链接 {code} 已删除，可以从回收站恢复。
  missing_scheme: 网址需以 https:// 开头。
  reserved_code: "{code} 为系统保留，请换一个短码。"
  scheme_not_allowed: 不支持 {scheme} 类型的网址，请使用：{allowed}
  too_many:passwords: 一次请求最多只能包含 {limit} 个不同的密码。
  too_many:values: 最多只能列出 {limit} 个值。
  unknown_group: 该分组不存在。
  unknown_version: 版本号必须在 1 到 {most} 之间。
  too_many:ids: 这条链接已用完该列表的全部 {limit} 个编号。请按编号修改现有条目，不要再新增。
  invalid_option:behind_variants: 没有访客会跳转到这里，因为他们都被分流到了 A/B 测试的页面。请修改那些页面，或删除它们以结束测试。
  invalid_option:past: 该时间已过，链接将无法使用。
  invalid_option:set_and_remove: 不能同时设置新密码和取消密码。
  invalid_url:none: 没有找到网址。请删去前后的文字，并以半角的 https:// 开头。
  invalid_url:scheme_twice: 网址开头的 http:// 或 https:// 重复了，请只保留一个。
  invalid_url:several: 内容中有多个网址，请只保留要跳转的那一个。
  invalid_url:words: 无法确定网址到哪里结束。请删去前后的文字；网址中的空格请写成 %20。
  server_busy: 服务器正在处理的大请求过多，请稍后再试。
  version_conflict: 链接 {code} 刚刚被修改过，请刷新页面后重试。
  version_conflict:fields: 未保存：打开此页面后，其他人也修改了{fields}。请刷新页面查看。
