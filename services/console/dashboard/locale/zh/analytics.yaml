sentences:
  This period has too many referrers or networks to keep them all, so their counts may be too low. Click one for its exact count.: 这段时间的来源或网络过多，无法全部保留，因此它们的数字可能偏低。点击其中一项可查看准确数字。
  "%s over time. The arrow keys read the values.": "%s趋势图，可用方向键查看数值。"
  against %s before: 上期 %s
  Any result: 全部结果
  Bot: 机器
  Bots: 机器
  Deleted for good: 已彻底删除
  Direct: 直接访问
  Direct, SMS or e-mail: 直接访问、短信或邮件
  Download CSV: 下载 CSV
  Every request for a link is listed here, bots included. Try a longer period.: 每一次访问都会列在这里，包括机器访问。试试更长的时间范围。
  First day: 开始日期
  Last day: 结束日期
  Live: 实时点击
  No clicks to show: 暂无点击记录
  None in the period before: 上期无数据
  Of these clicks, %d have no date, because they were imported or their log has expired. They are in the total only.: 其中 %d 次点击来自导入或日志已过期，没有具体日期，仅计入总数。
  Overview: 概览
  Part of this period is older than the click log, so some figures may be too low.: 该时段有一部分早于点击记录的保留期限，部分数据可能偏低。
  People: 真人
  People and bots: 真人和机器
  People or bots: 访问者类型
  Period: 时间范围
  Place: 位置
  CC BY 4.0: CC BY 4.0 许可
  NRO: 号码资源组织（NRO）
  Route Views: Route Views 项目
  IP Geolocation by DB-IP: IP 位置数据来自 DB-IP
  No such click in the last hour. The next will show here as it happens.: 最近一小时没有符合条件的点击，有新的点击时会立即显示在这里。
  Nothing is known of these addresses. Behind a proxy, an administrator must set --trusted-proxies.: 无法识别这些 IP 地址。如果使用了反向代理，管理员需要设置 --trusted-proxies。
  The built-in table of countries and networks has data of %s.: 内置的国家和运营商地址库数据日期为 %s。
  This period has too many clicks to filter, so only those since %s are counted. Choose a shorter period, or one group.: 该时段的点击过多，筛选结果只统计了 %s 之后的点击。请缩短时间范围，或选择一个分组。
  Regions and cities come from a location database, which an administrator can add with --geo-db.: 省份和城市信息来自 IP 地址库，管理员可通过 --geo-db 添加。
  Referrer: 来源
  Removed: 已移除
  Result: 结果
  The top links of this period may be incomplete. Choose one group to narrow the search.: 该时段的热门链接可能不完整，可选择一个分组以缩小范围。
  Time zone: 时区
  Visitors are counted once a day in the workspace's time zone, %s, whose days differ from those shown here.: 访客按工作区时区（%s）每天计一次，与此处显示的日期划分不同。
  Waiting for the first click. It will show here as it happens.: 正在等待第一次点击，有人访问时会立即显示在这里。

terms:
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
    hosts: 按主机名
    countries: 国家和地区
    regions: 省/州
    cities: 城市
    networks: 运营商
    devices: 设备
    browsers: 浏览器和应用
    systems: 操作系统
    variants: A/B 测试
    rules: 定向规则
    bots: 机器类型
  filter:
    country: 国家或地区
    region: 省/州
    city: 城市
    network: 运营商
    site: 来源
    referrer: 主机名
    device: 设备
    browser: 浏览器
    os: 操作系统
    bot_reason: 机器类型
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
  invalid_interval: 间隔只能是小时或天。
  invalid_option:country: 请填写两位字母的国家或地区代码，例如 CN、US。
  invalid_option:filter: 筛选值必须是不超过 {limit} 字节的纯文本。
  invalid_option:outcome: "{value} 不是有效的访问结果。"
  invalid_time:date: "{value} 不是有效的日期或时间。"
  range_too_long: 图表的数据点将超过 {limit} 个，请缩短时间范围。
  reversed_range: 结束日期不能早于开始日期。
