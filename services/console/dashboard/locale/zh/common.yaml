sentences:
  "%d days ago": "%d 天前"
  "%d hours ago": "%d 小时前"
  "%d links restored": 已恢复 %d 条链接
  "%d links updated": 已更新 %d 条链接
  "%d min ago": "%d 分钟前"
  Administration: 系统管理
  All groups: 全部分组
  Analytics: 数据分析
  API reference: API 文档
  Auto: 自动
  Campaigns: 群发活动
  Cancel: 取消
  Click log: 点击记录
  Copied: 已复制
  Copy: 复制
  Dark: 深色
  Default: 默认
  Delete for good: 彻底删除
  Destination URL: 目标网址
  Device: 设备
  Disable: 停用
  Domain: 域名
  Done: 完成
  Edit: 编辑
  Enable: 启用
  Excel or CSV, with a row for each recipient.: Excel 或 CSV，每位收件人一行。
  Export as CSV: 导出 CSV
  First page: 第一页
  Fix destinations: 批量修正网址
  Go to your links: 返回链接列表
  Group: 分组
  Groups: 分组
  History: 修改历史
  Import: 导入
  just now: 刚刚
  Language: 语言
  Light: 浅色
  Link: 链接
  Links: 链接
  Loading: 加载中
  Manage: 管理
  Manage workspaces: 管理工作区
  Menu: 菜单
  More actions: 更多操作
  Name: 名称
  New campaign: 新建活动
  New import: 新建导入
  New password: 新密码
  Next page: 下一页
  None: 无
  Nothing in this period: 该时段暂无数据
  Options: 设置
  Organise: 整理
  Pages: 分页
  Password: 密码
  Please turn on JavaScript to use the dashboard.: 请启用 JavaScript 后使用控制台。
  QR code: 二维码
  "Reference for the server's log:": 服务器日志中的请求编号：
  Remove: 移除
  Restore: 恢复
  Save changes: 保存
  Search: 搜索
  Separate several with commas.: 多个标签用逗号分隔
  Settings: 设置
  Sign out: 退出登录
  Skip to content: 跳到正文
  Status: 状态
  Tags: 标签
  Tell your web analytics where the visit came from.: 让网站统计工具知道访问来自哪里。
  The server could not be reached. Check your connection and try again.: 无法连接服务器，请检查网络后重试。
  Theme: 主题
  This is a demo. The links and clicks are samples, and everything is gone when the server stops.: 当前为演示模式：链接和点击均为示例数据，服务器停止后全部清除。
  Time: 时间
  Try again: 重试
  UTM parameters: UTM 参数
  Workspaces: 工作区
  Your account: 我的账号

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

errors:
  body_incomplete: 提交的内容不完整，请重试。
  body_too_large: 提交的内容超过了 {limit} 字节的上限。
  body_too_slow: 上传速度过慢，请重试。
  busy: 服务器正忙，请稍后再试。
  campaign_not_found: 该活动不存在。
  code_taken: 该短码已被占用。短码即使删除后也不会再次分配。
  conflicting_options: 这些选项不能同时使用。
  forbidden: 你没有执行此操作的权限。
  group_archived: 该分组已归档，不能再添加链接。
  group_archived:choice: 该分组已归档，不能再添加链接。
  group_not_found: 该分组不存在。
  idempotency_key_reused: 该幂等键已用于另一个请求。
  import_not_found: 该导入记录不存在。
  internal: 服务器出错了，请稍后再试。
  invalid_code: 短码过长，或含有不允许的字符。
  invalid_host: 请输入有效的域名，例如 go.example.com。
  invalid_name: 名称不能为空。
  invalid_number: 请输入整数。
  invalid_option: 该选项的取值无效。
  invalid_option:boolean: 只能是 true 或 false。
  invalid_option:one_of: 只能是以下之一：{choices}
  invalid_option:whole_number: 请输入 {least} 到 {most} 之间的整数。
  invalid_time: 日期或时间无效。
  invalid_url: 这不是有效的网址。
  invalid_url:base_url: 请填写 https://go.example.com 这样的网址，不带路径。
  malformed_form: 表单不完整，请刷新页面。
  malformed_json: 请求内容不是有效的 JSON。
  missing_field: 缺少必填项。
  missing_url: 请输入网址。
  no_such_page: 该地址没有对应的页面。
  no_such_route: API 中没有这个地址。
  no_workspace: 你还没有加入任何工作区。
  own_domain: "{host} 是本站的短链接域名，指向它会循环跳转。"
  required: 此项不能为空。
  too_long: 不能超过 {limit} 个字符。
  too_long:bytes: 不能超过 {limit} 字节。
  too_many: 最多只能有 {limit} 个。
  too_many_groups: 一个工作区最多只能有 {limit} 个分组。请删除不再需要的分组或活动。
  unavailable: 服务暂时不可用，请稍后再试。
  unknown_domain: 该工作区不能使用域名 {host}。
  unknown_field: 没有 {name} 这个字段。
  unknown_zone: 无法识别时区 {name}。
  unreadable_file: 无法读取该文件。
  url_too_long: 网址有 {size} 字节，不能超过 {limit} 字节（8 KB）。
  workspace_busy: 该工作区同时进行的任务过多，请稍后再试。
  workspace_not_found: 该工作区不存在，或你已不是其成员。
  wrong_type: 该字段的类型不对。
