sentences:
  A key lets a program act in this workspace.: 程序可以通过密钥操作此工作区。
  Access: 权限
  Account updated: 账号已更新
  Accounts: 账号
  Add a domain: 添加域名
  Address banned: 地址已封禁
  Address or range: IP 地址或网段
  Addresses that keep running into limits show here for a while by themselves.: 反复触发频率限制的地址会被自动封禁一段时间，并显示在这里。
  Administrator: 管理员
  An address that you ban can neither sign in nor open links.: 被你封禁的地址既不能登录，也不能打开链接。
  An administrator can add one for you.: 如需添加域名，请联系管理员。
  API keys: API 密钥
  Ask a workspace's owner for an invitation.: 请向工作区的所有者索取邀请。
  At least %d characters.: 至少 %d 个字符。
  Audit log: 操作日志
  Ban: 封禁
  Ban an address: 封禁地址
  Ban lifted: 已解除封禁
  Bans: IP 封禁
  Block: 屏蔽
  Block a host: 屏蔽域名
  Block one link: 屏蔽单条链接
  Blocked hosts: 域名黑名单
  Blocked links: 已屏蔽的链接
  Blocking: 屏蔽
  Blocking a host also stops the links that already lead there.: 屏蔽后，已经指向该域名的链接也会失效。
  Change password: 修改密码
  Codes ignore case: 短码不区分大小写
  Copy your key now: 请立即复制密钥
  Create account: 创建账号
  Create account and join: 创建账号并加入
  Create an account: 注册账号
  Create invitation: 生成邀请链接
  Create key: 创建密钥
  Create workspace: 创建工作区
  Current password: 当前密码
  Did what: 操作
  Disable %s? They are signed out and their keys stop working. Their links stay.: 确定停用 %s 吗？对方将被强制退出，密钥随即失效，已创建的链接不受影响。
  Domain added: 域名已添加
  Domain saved: 域名已保存
  Domains: 域名
  E-mail or user name: 邮箱或用户名
  Each short domain has codes of its own.: 每个短链接域名的短码相互独立。
  Every change is listed here, with who made it and when.: 每一次修改的操作人和时间都会记录在这里。
  Every link with its options and click totals, in a file that imports back whole.: 包含全部链接的设置和点击总数，可以完整地重新导入。
  Every workspace: 所有工作区可用
  Everyone here sees all of this workspace's links and clicks.: 所有成员都能看到此工作区的全部链接和点击数据。
  Export your links: 导出链接
  Good for links that people type. This cannot be changed later.: 适合需要手动输入的链接，添加后不能更改。
  Host blocked: 域名已屏蔽
  Host unblocked: 已解除域名屏蔽
  Hot links, last minute: 最近一分钟的热点链接
  I already have an account: 我已有账号
  Ignores case: 不区分大小写
  Invitation withdrawn: 邀请已撤回
  Invite: 邀请
  Invite someone: 邀请成员
  It can be in any workspace. Only an administrator can unblock it.: 可屏蔽任何工作区的链接，只有管理员能解除。
  It has its own links, members and keys.: 每个工作区有独立的链接、成员和密钥。
  It is not shown again. Keep it like a password.: 密钥只显示这一次，请像密码一样妥善保管。
  It works once, for seven days, and is not shown again.: 链接七天内有效，仅能使用一次，且不会再次显示。
  Join %s: 加入 %s
  Join as %s: 以 %s 的身份加入
  Joined %s: "%s加入"
  Key revoked: 密钥已吊销
  Language and theme: 语言和主题
  "Last used: %s": 最近使用：%s
  Leave: 退出工作区
  Leave this workspace? You will need an invitation to come back.: 确定退出此工作区吗？再次加入需要重新邀请。
  Let %s administer this whole installation?: 确定让 %s 管理整个系统吗？
  Lift: 解除
  Link blocked: 链接已屏蔽
  Link unblocked: 已解除链接屏蔽
  Make administrator: 设为管理员
  Make an ordinary account: 取消管理员身份
  Make one for each program, so that you can revoke them one by one.: 建议每个程序单独使用一个密钥，方便分别吊销。
  Make the administrator's account, and you are ready for your first link.: 创建管理员账号，马上生成你的第一条短链接。
  Members: 成员
  Never used: 从未使用
  New key: 新建密钥
  New workspace: 新建工作区
  No account matches: 没有匹配的账号
  No host is blocked: 没有被屏蔽的域名
  No keys yet: 还没有密钥
  No link can lead to these hosts or their subdomains.: 任何链接都不能指向这些域名及其子域名。
  No link has been opened since the start.: 启动以来还没有链接被访问。
  No link was opened in the last minute.: 最近一分钟没有链接被访问。
  No workspace: 未分配工作区
  Nobody is banned: 没有被封禁的地址
  Nothing has been changed yet: 还没有任何操作
  Open: 进入
  Open invitations: 待接受的邀请
  Optional: 选填
  Parameters: 参数
  Pass this link on: 请把此链接发给对方
  Password changed: 密码已修改
  Point its DNS at this server first. A domain cannot be removed later.: 请先将域名解析到本服务器。域名添加后不能删除。
  Read and write: 读写
  Read only: 只读
  Reason: 原因
  Remove %s? Their API keys here stop working. Their links stay.: 确定移除 %s 吗？对方在此工作区的密钥将失效，已创建的链接会保留。
  Removed from the workspace: 已从工作区移除
  Request body: 请求体
  Revoke: 吊销
  Revoke “%s”? Programs that use it stop working at once.: 确定吊销“%s”吗？正在使用它的程序将立即无法访问。
  Role: 角色
  Role changed: 角色已修改
  Search by name: 按名称搜索
  Send a key as a bearer token. Requests and answers are JSON.: 以 Bearer 令牌方式携带密钥，请求和响应均为 JSON。接口说明为英文。
  Short link: 短链接
  Short links start with: 短链接前缀
  Sign in: 登录
  That browser has been signed out: 已在该浏览器上退出登录
  That name is taken.: 该名称已被使用。
  The bare domain leads to: 直接访问域名时跳转到
  There is no account yet. Open the set-up link that the server printed when it started.: 还没有账号。请打开服务器启动时输出的初始化链接。
  This browser: 当前浏览器
  This signs you out of your other browsers.: 修改后，其他浏览器上的登录将失效。
  To what: 对象
  Try part of the name.: 试试只输入名称的一部分。
  Unblock: 解除屏蔽
  Unknown browser: 未知浏览器
  Unknown codes lead to: 短码不存在时跳转到
  Until %s: 有效期至 %s
  Valid for: 有效期
  Welcome back.: 欢迎回来。
  Welcome to Hopline: 欢迎使用 Hopline
  What answered: 请求由哪一层响应
  What will use it?: 用于哪个程序？
  Where you are signed in: 已登录的设备
  Who: 操作人
  Who is it for?: 邀请谁？
  Whoever has the link: 任何持有链接的人
  Withdraw: 撤回
  Workspace: 工作区
  Workspace created: 工作区已创建
  Workspace name: 工作区名称
  Workspace saved: 工作区已保存
  Same as the server (%s): 与服务器相同（%s）
  Reports, a visitor's day and the dates in sheets follow it. Visitors already counted stay as they are.: 报表、访客按天去重和表格中的日期都以此为准。已统计的访客数不会改变。
  You: 我
  "You are invited as: %s.": 你受邀成为%s。
  You are not in a workspace: 你还没有加入任何工作区
  You get a link to pass on to them.: 生成邀请链接后，发给对方即可。
  You get a workspace of your own, and can invite your team.: 你将拥有自己的工作区，并可邀请团队成员。
  You have joined %s: 你已加入 %s
  "Your role here: %s.": 你在此工作区的角色：%s。
  Your team or company: 团队或公司的名称
  A redirect to a blocked host is not followed.: 指向已屏蔽域名的跳转不会生效。
  Account disabled: 账号已停用
  An ordinary key cannot do this. The cookie file comes from: 普通密钥不能执行此操作。Cookie 文件来自
  Any key that was made with an administrator's access will do.: 任何具有管理员权限的密钥均可。
  Change role: 修改角色
  Change your own role to %s? Only another owner can undo that.: 确定把自己的角色改为%s吗？之后只有其他所有者能改回来。
  Choose an owner: 指定所有者
  Command line on the server: 服务器上的命令行
  Make owner: 设为所有者
  Make this member an owner? An owner can remove anyone, you included.: 确定把该成员设为所有者吗？所有者可以移除任何人，包括你。
  Redirect blocked: 跳转已屏蔽
  Revoke the server's own key? Commands there, such as hopline shorten, stop working until the server is restarted and makes a new one.: 确定吊销服务器自用的密钥吗？服务器上的 hopline shorten 等命令将无法使用，直到服务器重启并生成新密钥。
  "Set these first:": 请先设置这些变量：
  The new owner sees all of its links and clicks. They need not be a member yet.: 新所有者可以看到其中的全部链接和点击数据，不必已是成员。
  The workspace has a new owner: 已为工作区指定新的所有者
  Their owners are disabled or deleted, so nobody can manage their members.: 这些工作区的所有者已被停用或删除，目前无人能管理其成员。
  They are the only owner of %s, which nobody can manage until you choose a new one.: 对方是 %s 唯一的所有者，在你指定新的所有者之前将无人能管理。
  This blocks %s on every port. Block it anyway?: 这会屏蔽 %s 的所有端口。仍要屏蔽吗？
  This covers your own address, %s. Nobody there, you included, can then sign in or open links. Ban it anyway?: 这包含你自己的地址 %s。封禁后，该地址上的所有人（包括你）都无法再登录或打开链接。仍要封禁吗？
  Unrelated sites share the ending %s. Every link to any of them stops working, in every workspace. Block it anyway?: 许多互不相关的网站都以 %s 结尾。所有工作区中指向这些网站的链接都会失效。仍要屏蔽吗？
  Use another account: 使用其他账号
  Workspaces without an owner: 没有所有者的工作区
  "Links: %d": "%d 条链接"
  "Rows: %d": "%d 行"
  The last is %s: 最后一条是 %s
  Invitation no. %s: 第 %s 号邀请

terms:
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
  api:
    Links: 链接
    Groups and tags: 分组和标签
    Statistics: 统计
    Campaigns: 活动
    Conversions: 转化
    Import and export: 导入和导出
    Domains: 域名
    Workspaces: 工作区
    Events: 事件
    Keys: 密钥
    Accounts: 账号
    Administration: 系统管理
    Reference: 接口描述
  account_change:
    promoted: 设为管理员
    demoted: 取消管理员身份
    disabled: 已停用
    enabled: 已启用
    admin=true: 管理员
    admin=false: 普通账号
    disabled=true: 已停用
    disabled=false: 已启用
  audit_label:
    base_url: 短链接前缀：
    workspace: 工作区编号：
    workspace_name: 工作区：
    root_url: 直接访问域名时跳转到：
    not_found_url: 短码不存在时跳转到：
    Group: 分组编号：
    Domain: 域名：
    Text: 搜索：
    Tag: 标签：
    State: 状态：
  ban_reason:
    too many attempts to sign in: 尝试登录的次数过多
    too many attempts to register: 尝试注册的次数过多
    too many requests: 请求过多
    too many requests with an invalid key, session or token: 错误的密钥或令牌过多
  audit:
    campaign.resume: 继续活动
    import.resume: 继续导入
    workspace.set_owner: 为工作区指定新的所有者
    account.confirm_address: 确认邮箱地址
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
    workspace.set_time_zone: 修改时区

errors:
  account_disabled: 该账号已被管理员停用。
  account_not_found: 该账号不存在。
  already_banned: "{range} 已被封禁。"
  already_blocked: "{host} 已被屏蔽。"
  already_member: 你已经是该工作区的成员。
  banned: 你的网络地址已被封禁。
  banned:for_now: 被拒绝的请求过多，你的网络地址将被封禁 {seconds} 秒。
  captcha_invalid: 人机验证未通过，请重试。
  captcha_required: 请重试。
  conflicting_options:admin_key: 只读密钥不能拥有管理员权限。
  credential_expired: 登录已失效。请在新标签页中重新登录，再回到这里继续。
  cross_site: 请求来自其他网站，已被拒绝。
  current_password.wrong_password: 当前密码不正确。
  default_domain: 默认域名可供所有工作区使用，其地址由 --base-url 设置。
  domain_not_found: 没有域名 {host}。
  domain_taken: "{host} 已添加过。"
  forbidden:admin: 此操作需要管理员权限。
  forbidden:role: 你在该工作区的角色无权执行此操作。
  forbidden:viewer_key: 查看者只能创建只读密钥。
  host_not_found: "{host} 没有被屏蔽。"
  invalid_cidr: 请输入 IP 地址，或形如 203.0.113.0/24 的网段。
  invalid_credential: 登录已失效。请在新标签页中重新登录，再回到这里继续。
  invalid_host:address: 请填写 go.example.com 这样的域名，不能是 IP 地址或 localhost。
  invalid_name:account: 账号名须为邮箱，或由字母、数字和 . _ - + @ ' 组成。
  invalid_role: 角色必须是所有者、编辑者或查看者。
  invalid_url:other_host: 网址的域名必须是 {host}。
  invalid_url:short_link: 请输入完整的短链接，包括域名。
  invalid_workspace: 工作区无效。
  invitation_not_found: 该邀请已被使用、已过期或已撤回，请重新索取。
  last_owner: 工作区至少需要一位所有者，请先指定其他人。
  limit_reached: 已达到 {limit} 个的上限。
  name_taken: 该名称已被使用。
  out_of_range: 过期时间必须晚于现在。
  own_domain:loop: 不能跳转回 {host}。
  password_too_short: 密码至少需要 {least} 个字符。
  protected_account: 不能停用或降级自己，也不能停用或降级首位管理员。
  rate_limited: 操作过于频繁，请在 {seconds} 秒后再试。
  read_only_key: 该 API 密钥是只读的。
  registration_closed: 暂未开放注册，请向管理员索取邀请。
  session_required: API 密钥不能执行此操作，请登录后再试。
  setup_done: 已完成初始化，请直接登录。
  setup_link_invalid: 初始化链接无效或已过期。重启服务器可获得新链接。
  unauthenticated: 登录已失效。请在新标签页中重新登录，再回到这里继续。
  wrong_password: 账号或密码错误。
  already_created: 该请求此前已经执行（编号 {id}），但其结果已失效，或已在另一次登录中显示过。
  confirmation_needed: "{question}"
  has_owner: 该工作区已有所有者，可由其邀请他人。
  invalid_url:other_port: 网址的端口必须是域名中写明的 {port}。
  unknown_parameter: 此接口没有该查询参数，最接近的是 {nearest}。可用的参数：{known}。
  invalid_option:empty_filter: 该筛选条件为空。请填写一个值；如需全部结果，请去掉它。
  repeated_parameter: 该查询参数只能给出一次。
  unknown_parameter:none: 此接口没有查询参数。
