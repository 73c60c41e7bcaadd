sentences:
  "# selected": "已选 # 条"
  "%.0f s": "%.0f 秒"
  "%d batches waiting": "%d 个批次待处理"
  "%d characters": "%d 位"
  "%d clicks": "%d 次点击"
  "%d clicks in all, bots left out": 共 %d 次点击，不含机器访问
  "%d clicks were dropped, because a spool was full or could not be written.": 因本地队列已满或无法写入，已丢弃 %d 次点击。
  "%d codes are taken": "%d 个短码已被占用"
  "%d days ago": "%d 天前"
  "%d did not click": "%d 位未点击"
  "%d errors": "%d 行出错"
  "%d hours ago": "%d 小时前"
  "%d links": "%d 条链接"
  "%d links cached": 已缓存 %d 条链接
  "%d links deleted for good": 已彻底删除 %d 条链接
  "%d links moved to the recycle bin": 已将 %d 条链接移入回收站
  "%d links restored": 已恢复 %d 条链接
  "%d links updated": 已更新 %d 条链接
  "%d links would change": 将修改 %d 条链接
  "%d min ago": "%d 分钟前"
  "%d of %d recipients clicked": "%[2]d 位收件人中有 %[1]d 位点击"
  "%d of %d rows": "%d / %d 行"
  "%d processes have stopped reporting. They have died, or cannot reach the database.": 有 %d 个进程已停止上报，可能已退出或无法连接数据库。
  "%d results would not be valid URLs, so this cannot be applied.": 有 %d 条结果不是有效的网址，无法执行。
  "%d rows": "%d 行"
  "%d used so far": 已使用 %d 次
  "%s (found)": "%s（已识别）"
  "%s over time. The arrow keys read the values.": "%s趋势图，可用方向键查看数值。"
  "%s since the start": 启动以来共 %s 次
  "0 if there is no header.": 没有表头请填 0。
  A column's header in braces stands for that row's cell.: 用花括号括起列名，即代表该行对应的单元格。
  A key lets a program act in this workspace.: 程序可以通过密钥操作此工作区。
  A link stays in one group, and a group has its own analytics.: 每条链接固定属于一个分组，每个分组有独立的统计数据。
  A new group: 新建分组
  A/B test: A/B 测试
  Access: 权限
  Account updated: 账号已更新
  Accounts: 账号
  Add a domain: 添加域名
  Add a rule: 添加规则
  Add a variant: 添加版本
  Add tags when you edit a link, or select several links and tag them at once.: 编辑链接时可以添加标签，也可以勾选多条链接批量添加。
  Add these tags: 添加这些标签
  Address banned: 地址已封禁
  Address or range: IP 地址或网段
  Addresses that keep running into limits show here for a while by themselves.: 反复触发频率限制的地址会被自动封禁一段时间，并显示在这里。
  Administration: 系统管理
  Administrator: 管理员
  Advanced: 高级设置
  against %s before: 上期 %s
  All groups: 全部分组
  All tags: 全部标签
  Already here: 已存在
  An address that you ban can neither sign in nor open links.: 被你封禁的地址既不能登录，也不能打开链接。
  An administrator can add one for you.: 如需添加域名，请联系管理员。
  An export of Bitly, Shlink, YOURLS, Dub or Hopline.: Bitly、Shlink、YOURLS、Dub 或 Hopline 的导出文件。
  Analytics: 数据分析
  And fix a wrong destination, even after sending.: 发出后发现网址有误，也能批量修正。
  Any: 不限
  Any result: 全部结果
  Any status: 全部状态
  Any, or CN, US: 不限，或 CN, US
  Any, or zh, en: 不限，或 zh, en
  API keys: API 密钥
  API reference: API 文档
  App: 应用
  Apply: 确定
  Apply the fix: 确认修正
  Archive: 归档
  Archived: 已归档
  As in the file: 与文件一致
  Ask a workspace's owner for an invitation.: 请向工作区的所有者索取邀请。
  Ask visitors for a password first.: 访客需先输入密码才能访问。
  At least %d characters.: 至少 %d 个字符。
  Audit log: 操作日志
  Auto: 自动
  Ban: 封禁
  Ban an address: 封禁地址
  Ban lifted: 已解除封禁
  Bans: IP 封禁
  Block: 屏蔽
  Block a host: 屏蔽域名
  Block one link: 屏蔽单条链接
  Blocked hosts: 域名黑名单
  Blocking a host also stops the links that already lead there.: 屏蔽后，已经指向该域名的链接也会失效。
  Bot: 机器
  Bots: 机器
  Bring your links over from another shortener, with their codes and click totals.: 从其他短链接服务迁入链接，保留原有短码和点击总数。
  Cache hit rate: 缓存命中率
  Campaigns: 群发活动
  Cancel: 取消
  Change password: 修改密码
  Change these only if the preview looks wrong.: 仅在预览不正确时才需要调整。
  Check the columns: 核对各列
  Choose a column: 请选择一列
  Click limit: 点击次数上限
  Click log: 点击记录
  Clicked: 已点击
  Clicks waiting on disk: 磁盘上待发送的点击
  Close: 关闭
  Code length: 短码长度
  Codes: 短码生成方式
  Codes ignore case: 短码不区分大小写
  Comma: 逗号
  Consumer lag: 消费延迟
  Copied: 已复制
  Copy: 复制
  Copy your key now: 请立即复制密钥
  Country codes: 国家或地区代码
  Create account: 创建账号
  Create account and join: 创建账号并加入
  Create an account: 注册账号
  Create group: 创建分组
  Create invitation: 生成邀请链接
  Create key: 创建密钥
  Create link: 创建链接
  Create the links: 生成链接
  Create workspace: 创建工作区
  Created: 已创建
  Current password: 当前密码
  Dark: 深色
  Dates: 日期格式
  Day first: 日在前
  Default: 默认
  Delete: 删除
  Delete %s for good? This cannot be undone, and its code can never be used again.: 确定彻底删除 %s 吗？此操作无法撤销，短码也不能再次使用。
  Delete for good: 彻底删除
  Delete these links for good? This cannot be undone, and their codes can never be used again.: 确定彻底删除这些链接吗？此操作无法撤销，短码也不能再次使用。
  Deleted links wait here until you restore them or delete them for good.: 删除的链接会留在这里，可以恢复或彻底删除。
  Destination URL: 目标网址
  Device: 设备
  Did not click: 未点击
  Did what: 操作
  Direct: 直接访问
  Direct, SMS or e-mail: 直接访问、短信或邮件
  Disable: 停用
  Disable %s? They are signed out and their keys stop working. Their links stay.: 确定停用 %s 吗？对方将被强制退出，密钥随即失效，已创建的链接不受影响。
  Disable this link: 停用此链接
  Domain: 域名
  Domain added: 域名已添加
  Domain saved: 域名已保存
  Domains: 域名
  Done: 完成
  Download CSV: 下载 CSV
  Download for Excel: 下载 Excel
  Download the same sheet with short links, for your SMS or e-mail tool.: 下载带短链接的表格，交给短信或邮件平台发送。
  Download this list: 下载此名单
  Drop a file here, or choose one: 将文件拖到这里，或点击选择
  E-mail or user name: 邮箱或用户名
  Each short domain has codes of its own.: 每个短链接域名的短码相互独立。
  Earlier fixes: 修正记录
  Edit: 编辑
  Edit group: 编辑分组
  Enable: 启用
  Encoding: 编码
  Erase recipients' details: 清除收件人信息
  Erase the recipients' names, numbers and other columns for good? The links and their clicks stay.: 确定永久清除收件人的姓名、号码等信息吗？链接和点击数据会保留。
  Error correction: 容错率
  Errors: 出错
  Every change is listed here, with who made it and when.: 每一次修改的操作人和时间都会记录在这里。
  Every link with its options and click totals, in a file that imports back whole.: 包含全部链接的设置和点击总数，可以完整地重新导入。
  Every request for a link is listed here, bots included. Try a longer period.: 每一次访问都会列在这里，包括机器访问。试试更长的时间范围。
  Every workspace: 所有工作区可用
  Everyone here sees all of this workspace's links and clicks.: 所有成员都能看到此工作区的全部链接和点击数据。
  Excel or CSV, with a row for each recipient.: Excel 或 CSV，每位收件人一行。
  Expires: 过期时间
  Export as CSV: 导出 CSV
  Export for Excel: 导出 Excel
  Export your links: 导出链接
  Fallback URL: 备用网址
  Find: 查找
  First day: 开始日期
  First page: 第一页
  Fix destinations: 批量修正网址
  Forgot your password? Whoever runs this server can reset it.: 忘记密码？请联系服务器管理员重置。
  Full report: 完整报告
  Give each recipient a link of their own, and see who clicked.: 一人一链，谁点了一目了然。
  Go back to before this: 回退到此次修改前
  Go on: 继续
  Go to: 跳转到
  Go to your links: 返回链接列表
  Good for links that people type. This cannot be changed later.: 适合需要手动输入的链接，添加后不能更改。
  Group: 分组
  Group created: 分组已创建
  Group saved: 分组已保存
  Groups: 分组
  Has more than one destination: 有多个目标网址
  Header row: 表头所在行
  History: 修改历史
  Hopline reads exports of Bitly, Shlink, YOURLS, Dub and itself. It never overwrites a link.: 支持 Bitly、Shlink、YOURLS、Dub 和 Hopline 的导出文件，不会覆盖已有链接。
  Host blocked: 域名已屏蔽
  Host unblocked: 已解除域名屏蔽
  Hot links, last minute: 最近一分钟的热点链接
  I already have an account: 我已有账号
  Ignores case: 不区分大小写
  Import: 导入
  Import links: 开始导入
  Invitation withdrawn: 邀请已撤回
  Invite: 邀请
  Invite someone: 邀请成员
  It can be in any workspace. Only an administrator can unblock it.: 可屏蔽任何工作区的链接，只有管理员能解除。
  It has its own links, members and keys.: 每个工作区有独立的链接、成员和密钥。
  It is not shown again. Keep it like a password.: 密钥只显示这一次，请像密码一样妥善保管。
  It takes effect at once, and you can undo it.: 修正立即生效，之后可以撤销。
  It works once, for seven days, and is not shown again.: 链接七天内有效，仅能使用一次，且不会再次显示。
  Join %s: 加入 %s
  Join as %s: 以 %s 的身份加入
  Joined %s: "%s加入"
  just now: 刚刚
  Key revoked: 密钥已吊销
  Kind of redirect: 跳转方式
  Language: 语言
  Language and theme: 语言和主题
  Last day: 结束日期
  "Last heard: %s": 最后上报：%s
  "Last used: %s": 最近使用：%s
  Leave: 退出工作区
  Leave empty for a random one: 留空则自动生成
  Leave empty to keep the current one: 留空则保持原密码
  Leave this workspace? You will need an invitation to come back.: 确定退出此工作区吗？再次加入需要重新邀请。
  Let %s administer this whole installation?: 确定让 %s 管理整个系统吗？
  Lift: 解除
  Light: 浅色
  Link: 链接
  Link blocked: 链接已屏蔽
  Link saved: 链接已保存
  Link unblocked: 已解除链接屏蔽
  Link with options: 自定义链接
  Links: 链接
  Links made: 已生成链接
  Live: 实时点击
  Loading: 加载中
  Make administrator: 设为管理员
  Make an ordinary account: 取消管理员身份
  Make one for each program, so that you can revoke them one by one.: 建议每个程序单独使用一个密钥，方便分别吊销。
  Make the administrator's account, and you are ready for your first link.: 创建管理员账号，马上生成你的第一条短链接。
  Make your first short link: 创建你的第一条短链接
  Making the links: 正在生成链接
  Manage: 管理
  Manage workspaces: 管理工作区
  Members: 成员
  Memory: 内存
  Menu: 菜单
  Month first: 月在前
  More actions: 更多操作
  Most clicks: 点击最多
  Move to recycle bin: 移入回收站
  Name: 名称
  Never used: 从未使用
  New campaign: 新建活动
  "New domains for these links: %s": 这些链接需要新增的域名：%s
  New group: 新建分组
  New import: 新建导入
  New key: 新建密钥
  New link: 新建链接
  New password: 新密码
  New workspace: 新建工作区
  Newest first: 最新创建
  Next page: 下一页
  No account matches: 没有匹配的账号
  No campaigns yet: 还没有活动
  No clicks to show: 暂无点击记录
  No column of URLs? Build each one from the row's cells.: 表格里没有网址？可以用每行的内容拼出来。
  No destination has that text: 没有目标网址包含这段文字
  No host is blocked: 没有被屏蔽的域名
  No keys yet: 还没有密钥
  No limit: 不限
  No link can lead to these hosts or their subdomains.: 任何链接都不能指向这些域名及其子域名。
  No link has been opened since the start.: 启动以来还没有链接被访问。
  No link was opened in the last minute.: 最近一分钟没有链接被访问。
  No links match: 没有匹配的链接
  No links yet: 还没有链接
  No tags yet: 还没有标签
  No workspace: 未分配工作区
  Nobody is banned: 没有被封禁的地址
  Nobody is on this list.: 此名单暂时没有人。
  None: 无
  None in the period before: 上期无数据
  Nothing has been changed yet: 还没有任何操作
  Nothing has been imported: 还没有导入记录
  Nothing in this period: 该时段暂无数据
  Nothing was changed: 没有任何改动
  Of these clicks, %d have no date, because they were imported or their log has expired. They are in the total only.: 其中 %d 次点击来自导入或日志已过期，没有具体日期，仅计入总数。
  "One of the destinations:": 目标网址示例：
  Only your team sees this: 仅团队内部可见
  Open: 进入
  Open invitations: 待接受的邀请
  Optional: 选填
  Options: 设置
  Order: 排序
  Organise: 整理
  Overview: 概览
  Pages: 分页
  Parameters: 参数
  Part of this period is older than the click log, so some figures may be too low.: 该时段有一部分早于点击记录的保留期限，部分数据可能偏低。
  Pass the short link's query string on to the destination: 将短链接上的查询参数透传给目标网址
  Pass this link on: 请把此链接发给对方
  Password: 密码
  Password changed: 密码已修改
  Paste a long URL: 粘贴长网址
  Paste a URL above. For a whole sheet of recipients, start a campaign.: 在上方粘贴网址即可。如需为整张收件人表格生成链接，请新建活动。
  People: 真人
  People and bots: 真人和机器
  People or bots: 访问者类型
  Period: 时间范围
  Place: 位置
  Places come from a location database, which an administrator can add with --geo-db.: 位置信息来自 IP 地址库，管理员可通过 --geo-db 添加。
  Please turn on JavaScript to use the dashboard.: 请启用 JavaScript 后使用控制台。
  Point its DNS at this server first. A domain cannot be removed later.: 请先将域名解析到本服务器。域名添加后不能删除。
  Preview: 预览
  Processes: 进程
  Put the earlier destinations back? Links edited since this fix keep their edits.: 确定恢复之前的目标网址吗？此后单独修改过的链接不受影响。
  QR code: 二维码
  Read and write: 读写
  Read only: 只读
  Reading the file: 文件读取方式
  Reason: 原因
  Recipients' details erased on %s: 收件人信息已于 %s清除
  Recycle bin: 回收站
  "Reference for the server's log:": 服务器日志中的请求编号：
  Referrer: 来源
  Remove: 移除
  Remove %s? Their API keys here stop working. Their links stay.: 确定移除 %s 吗？对方在此工作区的密钥将失效，已创建的链接会保留。
  Remove the password: 取消密码
  Remove these tags: 移除这些标签
  Removed: 已移除
  Removed from the workspace: 已从工作区移除
  Rename: 重命名
  Replace some text in every destination of this group. The short links that you have sent stay the same.: 在该分组所有链接的目标网址中查找并替换，已发出的短链接保持不变。
  Replace with: 替换为
  Request body: 请求体
  Requests a second: 每秒请求数
  Restore: 恢复
  Result: 结果
  Reuse an identical link that was made with this option: 若已用此选项创建过完全相同的链接，则直接复用
  Revoke: 吊销
  Revoke “%s”? Programs that use it stop working at once.: 确定吊销“%s”吗？正在使用它的程序将立即无法访问。
  Role: 角色
  Role changed: 角色已修改
  Rows: 总行数
  Running: 运行中
  Save changes: 保存
  Schedule and limits: 有效期和次数
  Search: 搜索
  Search by name: 按名称搜索
  Search code, title or URL: 搜索短码、标题或网址
  See who clicked: 查看谁点击了
  Select %s: 选择 %s
  Select all: 全选
  Semicolon: 分号
  Send a key as a bearer token. Requests and answers are JSON.: 以 Bearer 令牌方式携带密钥，请求和响应均为 JSON。接口说明为英文。
  Send the links: 发送链接
  Send visitors elsewhere by device, app, country or language. The first match wins.: 按设备、应用、国家或语言跳转到不同网址，以最先匹配的规则为准。
  Separate several with commas.: 多个标签用逗号分隔
  Separator: 分隔符
  Settings: 设置
  Share visitors among these pages instead of the destination. Each visitor keeps theirs.: 按权重把访客分流到以下页面（代替目标网址），同一访客始终看到同一版本。
  Short code: 短码
  Short link: 短链接
  Short links start with: 短链接前缀
  Shorten: 生成短链
  Show the links: 查看链接
  Sign in: 登录
  Sign out: 退出登录
  Size: 尺寸
  Skip to content: 跳到正文
  Spool backlog: 本地队列积压
  Start or end at a set time, or after so many clicks.: 定时生效、定时过期，或达到点击次数后失效。
  Started: 启动时间
  Starts: 生效时间
  Status: 状态
  Stop: 中止
  System: 操作系统
  Tab: 制表符
  Tag: 标签
  Tag the selected links: 为所选链接设置标签
  Tags: 标签
  Tags sort links across groups. A link can have several.: 用标签跨分组整理链接，一条链接可以有多个标签。
  Take the tag “%s” off every link? The links stay.: 确定从所有链接上移除标签“%s”吗？链接本身会保留。
  Targeting rules: 定向规则
  Tell your web analytics where the visit came from.: 让网站统计工具知道访问来自哪里。
  That browser has been signed out: 已在该浏览器上退出登录
  That name is taken.: 该名称已被使用。
  The bare domain leads to: 直接访问域名时跳转到
  The earlier destination is back: 已恢复为之前的目标网址
  The file is larger than the limit of %s. Split it.: 文件超过 %s 的上限，请拆分后再上传。
  The file's name: 默认为文件名
  The kind of redirect, and what happens to a query string.: 跳转方式，以及是否透传查询参数。
  The links that your team makes will show here.: 团队创建的链接会显示在这里。
  The recipients' details have been erased: 收件人信息已清除
  The recycle bin is empty: 回收站是空的
  The search is exact, capital letters included.: 查找为精确匹配，区分大小写。
  The server could not be reached. Check your connection and try again.: 无法连接服务器，请检查网络后重试。
  Theme: 主题
  There is no account yet. Open the set-up link that the server printed when it started.: 还没有账号。请打开服务器启动时输出的初始化链接。
  These are the first rows. Nothing is created until you say so.: 以下是前几行的预览，确认之前不会创建任何链接。
  These are the first rows. The download has them all.: 这里只显示前几行，完整名单请下载。
  This browser: 当前浏览器
  This is a demo. The links and clicks are samples, and everything is gone when the server stops.: 当前为演示模式：链接和点击均为示例数据，服务器停止后全部清除。
  This link: 当前链接
  This signs you out of your other browsers.: 修改后，其他浏览器上的登录将失效。
  This stopped before the end. The links made so far work.: 任务中途停止，已生成的链接可以正常使用。
  "This was a trial run: the figures say what would happen, and nothing was imported.": 这是一次试运行：以下为预计结果，实际没有导入任何链接。
  Time: 时间
  Time zone: 时区
  Title: 标题
  To what: 对象
  Trial run: 试运行
  Try again: 重试
  Try it without importing: 试运行
  Try other words, or take a filter off.: 换个关键词，或减少筛选条件。
  Try part of the name.: 试试只输入名称的一部分。
  Unarchive: 取消归档
  Unblock: 解除屏蔽
  Undo: 撤销
  Unknown browser: 未知浏览器
  Unknown codes lead to: 短码不存在时跳转到
  Until %s: 有效期至 %s
  Up to %d rows and %s.: 最多 %d 行、%s。
  Upload a sheet of recipients, and get it back with a short link on every row.: 上传收件人表格，为每一行生成专属短链接。
  Upload your sheet: 上传表格
  Uploading: 上传中
  URL template: 网址模板
  UTM parameters: UTM 参数
  Valid for: 有效期
  Waiting for the first click. It will show here as it happens.: 正在等待第一次点击，有人访问时会立即显示在这里。
  Weight: 权重
  Welcome back.: 欢迎回来。
  Welcome to Hopline: 欢迎使用 Hopline
  What answered: 请求由哪一层响应
  What will use it?: 用于哪个程序？
  Where visitors go once the link is disabled, expired or used up.: 链接停用、过期或次数用完后，访客将跳转到这里。
  Where you are signed in: 已登录的设备
  Who: 操作人
  Who clicked: 点击情况
  Who is it for?: 邀请谁？
  Whoever has the link: 任何持有链接的人
  Will lead to: 将跳转到
  Withdraw: 撤回
  Worksheet: 工作表
  Workspace: 工作区
  Workspace created: 工作区已创建
  Workspace name: 工作区名称
  Workspace renamed: 工作区已重命名
  Workspaces: 工作区
  You: 我
  "You are invited as: %s.": 你受邀成为%s。
  You are not in a workspace: 你还没有加入任何工作区
  You can leave this page. The work goes on.: 可以离开此页面，任务会在后台继续。
  You get a link to pass on to them.: 生成邀请链接后，发给对方即可。
  You get a workspace of your own, and can invite your team.: 你将拥有自己的工作区，并可邀请团队成员。
  You have joined %s: 你已加入 %s
  You see the result before anything changes.: 先预览结果，确认后才会修改。
  Your account: 我的账号
  "Your role here: %s.": 你在此工作区的角色：%s。
  Your sheet, with a short link or an error on every row.: 在你的表格中，每一行都附上了短链接或出错原因。
  Your short link is ready: 短链接已生成
  Your team or company: 团队或公司的名称

terms:
  layout:
    date: "2006年1月2日"
    day: "1月2日"
    month: "2006年1月"
    weekday: "2006年1月2日"
    hour: "15:04"
    day_hour: "1月2日 15:04"
    minute: "2006年1月2日 15:04"
    second: "1月2日 15:04:05"
  status:
    "400": 请求无法识别
    "401": 请先登录
    "403": 无权访问
    "404": 未找到
    "409": 当前无法执行此操作
    "413": 内容过大
    "422": 填写的内容有误
    "429": 操作过于频繁
    "500": 出错了
    "503": 服务暂不可用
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
    disabled: 启用状态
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
  strategy:
    snowflake: 不易猜测
    random: 完全随机
    hash: 按网址哈希
    counter: 尽可能短
  range:
    today: 今天
    yesterday: 昨天
    "24h": 最近 24 小时
    "7d": 最近 7 天
    "30d": 最近 30 天
    "90d": 最近 90 天
    "12m": 最近 12 个月
    all: 全部时间
    custom: 自选日期
  metric:
    clicks: 点击量
    visitors: 访客数
    bots: 机器点击
  metric_hint:
    clicks: 真人访问并跳转到目标网址的次数
    visitors: 同一访客每天只计一次
    bots: 链接预览、安全扫描和爬虫的访问
  trend:
    up: 上升
    down: 下降
    flat: 持平
  ranking:
    links: 热门链接
    referrers: 访问来源
    countries: 国家和地区
    regions: 省/州
    cities: 城市
    devices: 设备
    browsers: 浏览器和应用
    systems: 操作系统
    variants: A/B 测试
    rules: 定向规则
    bots: 机器类型
  device:
    phone: 手机
    tablet: 平板
    desktop: 电脑
    other: 其他
  bot:
    no_user_agent: 无浏览器标识
    link_preview: 链接预览
    scanner: 安全扫描
    automation: 自动化浏览器
    http_library: 脚本
    monitor: 可用性监控
    crawler: 爬虫
    not_a_browser: 非浏览器
    head_request: HEAD 请求
    prefetch: 预加载
  outcome:
    redirected: 已跳转
    fallback: 跳转到备用网址
    disabled: 已停用
    expired: 已过期
    used_up: 次数已用完
    deleted: 已删除
    not_started: 未开始
    password_asked: 要求输入密码
    password_wrong: 密码错误
    previewed: 仅预览
    blocked: 已屏蔽
  job:
    staging: 上传中
    running: 进行中
    done: 已完成
    failed: 已中止
    undoing: 撤销中
    undone: 已撤销
  column:
    url: 目标网址
    code: 短码
    title: 标题
    tags: 标签
    expires: 过期时间
    short_url: 短链接
    aliases: 别名
    domain: 域名
    created: 创建时间
    clicks: 点击量
    bot_clicks: 机器点击
    status: 状态
    password: 密码
  role:
    owner: 所有者
    editor: 编辑者
    viewer: 查看者
  role_hint:
    owner: 拥有全部权限，并可管理成员。
    editor: 可以创建和修改链接与活动。
    viewer: 可以查看链接和数据，但不能修改。
  hours:
    "0": 永久
    "1": "1 小时"
    "24": "1 天"
    "168": "7 天"
    "720": "30 天"
    "2160": "90 天"
    "8760": "1 年"
  layer:
    cache: 本地缓存
    filter: 布隆过滤器（短码不存在）
    negative: 本地缓存（短码不存在）
    redis: Redis
    database: 数据库
  api:
    Links: 链接
    Groups and tags: 分组和标签
    Statistics: 统计
    Campaigns: 活动
    Import and export: 导入和导出
    Domains: 域名
    Workspaces: 工作区
    Keys: 密钥
    Accounts: 账号
    Administration: 系统管理
    Reference: 接口描述
  audit:
    account.change_password: 修改密码
    account.register: 注册账号
    account.reset_password: 重置密码
    account.setup: 完成初始化
    account.sign_in: 登录
    account.sign_out: 退出登录
    account.update: 修改账号
    ban.create: 封禁地址
    ban.delete: 解除封禁
    campaign.create: 创建活动
    campaign.cancel: 中止活动
    campaign.erase: 清除收件人信息
    domain.create: 添加域名
    domain.update: 修改域名
    group.create: 创建分组
    group.update: 修改分组
    host.block: 屏蔽域名
    host.unblock: 解除屏蔽域名
    import.create: 开始导入
    import.cancel: 中止导入
    invitation.create: 发出邀请
    invitation.revoke: 撤回邀请
    key.create: 创建密钥
    key.revoke: 吊销密钥
    link.create: 创建链接
    link.update: 编辑链接
    link.delete: 删除链接
    link.restore: 恢复链接
    link.purge: 彻底删除链接
    link.revert: 回退目标网址
    link.block: 屏蔽链接
    link.unblock: 解除屏蔽链接
    link.export: 导出链接
    member.join: 加入工作区
    member.remove: 移除成员
    member.set_role: 修改角色
    rewrite.create: 批量修正目标网址
    rewrite.undo: 撤销批量修正
    tag.remove: 移除标签
    tag.rename: 重命名标签
    workspace.create: 创建工作区
    workspace.rename: 重命名工作区
  country:
    HK: 中国香港
    MO: 中国澳门
  product:
    WeChat: 微信
    WeCom: 企业微信
    DingTalk: 钉钉
    Taobao: 淘宝
    Alipay: 支付宝
    Feishu: 飞书
    Douyin: 抖音
    Toutiao: 今日头条
    Kuaishou: 快手
    Weibo: 微博
    Baidu App: 百度 App
    Xiaohongshu: 小红书
    Bilibili: 哔哩哔哩
    Zhihu: 知乎
    JD: 京东
    Quark: 夸克
    UC Browser: UC 浏览器
    QQ Browser: QQ 浏览器
    Sogou Browser: 搜狗浏览器
    Baidu Browser: 百度浏览器
    HarmonyOS: 鸿蒙

errors:
  unauthenticated: 登录已失效。请在新标签页中重新登录，再回到这里继续。
  invalid_credential: 登录已失效。请在新标签页中重新登录，再回到这里继续。
  credential_expired: 登录已失效。请在新标签页中重新登录，再回到这里继续。
  wrong_password: 账号或密码错误。
  current_password.wrong_password: 当前密码不正确。
  captcha_required: 请重试。
  captcha_invalid: 人机验证未通过，请重试。
  name_taken: 该名称已被使用。
  code_taken: 该短码已被占用。短码即使删除后也不会再次分配。
  missing_url: 请输入网址。
  replace.invalid_rewrite: 替换内容不能与查找内容相同。
  expires_at.invalid_option: 过期时间必须晚于生效时间。
  when.invalid_option: 请为这条规则至少设置一个条件。
  to.reversed_range: 结束日期不能早于开始日期。
  no_url_column: 没有找到网址列。请选择一列，或填写网址模板。
  ambiguous_column: 有多列都可能符合，请选择其中一列。
  ambiguous_date: 无法判断日期是日在前还是月在前，请在“文件读取方式”中选择。
  no_such_page: 该地址没有对应的页面。
  country.invalid_option: 请填写两位字母的国家或地区代码，例如 CN、US。
  language.invalid_option: 请填写语言代码，例如 zh、en-GB。
  name.invalid_name: 名称不能为空。账号名须为邮箱，或由字母、数字和 . _ - + @ 组成。
  password.password_too_short: 密码至少需要 10 个字符。
  new_password.password_too_short: 密码至少需要 10 个字符。
  account_disabled: 该账号已被管理员停用。
  already_banned: 该地址已被封禁。
  already_blocked: 该域名已被屏蔽。
  already_member: 你已经是该工作区的成员。
  banned: 你的网络地址已被封禁。
  blocked_host: 管理员已禁止创建指向该域名的链接。
  body_too_large: 提交的内容过大。
  broken_upload: 文件上传不完整，请重试。
  busy: 服务器正忙，请稍后再试。
  campaign_not_found: 该活动不存在。
  code_space_full: 该长度的短码已用完，请增加分组的短码长度。
  conflicting_options: 这些选项不能同时使用。
  cross_site: 请求来自其他网站，已被拒绝。
  domain_taken: 该域名已添加过。
  empty_file: 文件是空的。
  erased: 该活动的收件人信息已清除，无法继续。
  file_too_large: 文件过大，请拆分后再上传。
  forbidden: 你没有执行此操作的权限。
  group_archived: 该分组已归档，不能再添加链接。
  group_not_found: 该分组不存在。
  import_not_found: 该导入记录不存在。
  internal: 服务器出错了，请稍后再试。
  invalid_cidr: 请输入 IP 地址，或形如 203.0.113.0/24 的网段。
  invalid_code: 短码过长，或含有不允许的字符。
  invalid_cursor: 分页位置已失效，请回到第一页。
  invalid_header_row: 该行不能作为表头。
  invalid_host: 请输入有效的域名，例如 go.example.com。
  invalid_number: 请输入整数。
  invalid_option: 该选项的取值无效。
  invalid_result: 部分替换结果不是有效的网址，未做任何修改。
  invalid_selection: 请先选择链接。
  invalid_template: "网址模板有误。请以 https:// 开头，并用 {列名} 表示单元格。"
  invalid_text: 不能包含制表符、换行等控制字符。
  invalid_time: 日期或时间无效。
  invalid_url: 这不是有效的网址。
  invitation_not_found: 该邀请已被使用、已过期或已撤回，请重新索取。
  last_owner: 工作区至少需要一位所有者，请先指定其他人。
  limit_reached: 数量已达上限。
  link_not_deleted: 只有回收站中的链接才能彻底删除。
  link_not_found: 该链接不存在或已被删除。
  missing_file: 请选择文件。
  missing_scheme: "网址需以 https:// 开头。"
  no_code_column: 没有找到短码或短链接列，请选择一列。
  no_rows: 文件只有表头，没有数据。
  no_workspace: 你还没有加入任何工作区。
  own_domain: 不能指向本站的短链接域名，否则会循环跳转。
  partly_done: 只有部分链接处理成功，请刷新页面查看。
  protected_account: 不能停用或降级自己，也不能停用或降级首位管理员。
  rate_limited: 操作过于频繁，请稍后再试。
  registration_closed: 暂未开放注册，请向管理员索取邀请。
  required: 此项不能为空。
  reserved_code: 该短码为系统保留，请换一个。
  scheme_not_allowed: 不支持这种网址，请使用 http 或 https。
  setup_done: 已完成初始化，请直接登录。
  setup_link_invalid: 初始化链接无效或已过期。重启服务器可获得新链接。
  still_running: 任务仍在进行，请等待完成。
  too_long: 内容过长。
  too_many: 数量超过上限。
  too_many_rows: 文件行数过多，请拆分后再上传。
  unavailable: 服务暂时不可用，请稍后再试。
  unknown_column: 文件中没有这一列。
  unknown_domain: 该工作区不能使用这个域名。
  unknown_group: 该分组不存在。
  unknown_zone: 无法识别该时区。
  unreadable_file: 无法读取该文件。
  unsupported_file: 不支持这种文件。请另存为不带密码的 XLSX 或 CSV。
  url_too_long: 网址过长，不能超过 8 KB。
  workspace_busy: 该工作区同时进行的任务过多，请稍后再试。
  workspace_not_found: 该工作区不存在，或你已不是其成员。
