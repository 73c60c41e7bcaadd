terms:
  audit:
    link.overrule: 将收件人的点击计为真人点击
    link.end_overrule: 重新判定收件人的点击
    scanners.turn_on: 开启扫描器识别
    scanners.turn_off: 关闭扫描器识别
    scanners.trust_network: 信任网络
    scanners.distrust_network: 取消信任网络
  signal:
    network: 来自数据中心或安全厂商
    stale_browser: 浏览器版本过旧
    missing_headers: 缺少该浏览器必带的请求头
    many_recipients: 打开了许多收件人的链接
    burst: 几乎同时打开了多条链接
    trap: 打开了隐藏的陷阱链接
    near_trap: 与陷阱链接的访问同时发生
    head_first: 紧跟在扫描器的探测之后
    converted: 带来了转化，因此计入
    overruled: 编辑确认这是真人
    trusted_network: 编辑信任此网络

errors:
  invalid_link:trap: 陷阱必须是单独的一条链接，并且还要有一条供人打开的链接。
  invalid_option:overrule: 请提供链接的短码或网络名称，二者选一。
  invalid_option:network: 必须是点击记录中显示的网络名称。
  invalid_option:networks: 一个工作区最多可信任 {most} 个网络。

sentences:
  Scanners: 扫描器
  Mail scanners: 邮件扫描器
  ? Mail gateways open every link in a message, and pose as browsers. They would count as clicks, opt people out, and spend one-use links.
  : 邮件网关会伪装成浏览器，打开邮件中的每条链接。若不加识别，它们会被计为点击、替人退订，还会用掉一次性链接。
  Tell scanners by their behaviour, and count them as bots: 根据行为识别扫描器，并计为机器
  Clicks that are already counted stay as they are.: 已统计的点击保持不变。
  Trusted networks: 受信任的网络
  No network is trusted: 还没有受信任的网络
  ? If people were taken for scanners, trust their network beside one of their clicks in the click log.
  : 如果真人被误判为扫描器，可在点击记录中该点击旁信任其网络。
  Stop trusting: 取消信任
  Trust this network: 信任此网络
  This recipient is a person: 这位收件人是真人
  Take that back: 撤回确认
  The clicks have been counted again: 已重新统计点击
  Count every click from %s as a person's, past and future, however it behaves?: 将来自 %s 的所有点击（包括过去和将来的）都计为真人点击，无论其行为如何？
  Is a hidden trap: 这是隐藏的陷阱链接
  ? In an e-mail, add a trap and hide it from readers. Whoever opens it is a scanner.
  : 在邮件中可以加一条对读者隐藏的陷阱链接，打开它的就是扫描器。
  ? Only a scanner opened the links of %d recipients, who do not count as having clicked.
  : 有 %d 位收件人的链接只被扫描器打开过，他们不计为已点击。
