sentences:
  Anyone who has the link can see the card, even without its password.: 拿到链接的人都能看到卡片，无需密码。
  "Bytes: %d": "%d 字节"
  Card description: 卡片描述
  Card title: 卡片标题
  Delete /%s? An app that checks for it again will no longer trust this domain.: 删除 /%s？应用再次校验时将不再信任此域名。
  Details: 详情
  File deleted: 文件已删除
  File saved: 文件已保存
  File, up to 128 KB: 文件（不超过 128 KB）
  HTTPS certificate: HTTPS 证书
  If empty, the file's name. Apple's and Android's files go under .well-known/.: 留空则使用文件名。Apple 和 Android 的文件会放在 .well-known/ 下。
  Image URL: 图片网址
  Issued by %s. Valid until %s.: 由 %s 签发，有效期至 %s。
  It comes from the server's own file, which an administrator must renew.: 证书来自服务器上的文件，须由管理员续期。
  It renews by itself.: 到期前会自动续期。
  Path on the domain: 在域名下的路径
  Preview card: 预览卡片
  The last order failed. The next try is after %s.: 上次申请失败，将在 %s 之后重试。
  Try within a minute: 一分钟内重试
  Upload a file: 上传文件
  Verification files: 校验文件
  WeChat, Apple and Android ask a domain for a file, which is served exactly as you upload it.: 微信、Apple 和 Android 要求域名提供校验文件。文件会按上传时的内容原样提供。
  What chat and social apps show beside the link.: 聊天和社交应用在链接旁显示的内容。
terms:
  field:
    preview: 预览卡片
  audit:
    domain_file.put: 上传域名文件
    domain_file.delete: 删除域名文件
  certificate:
    valid: 有效
    expiring: 证书即将过期
    expired: 证书已过期
    pending: 正在申请
    failed: 没有证书
    not_covered: 证书不含此域名
    unmanaged: 不由本系统管理
  certificate_hint:
    valid: 访客可以通过 HTTPS 打开此域名。
    expiring: 不到十天后，浏览器将拒绝打开此域名的 HTTPS 链接。
    expired: 浏览器会拒绝打开此域名的 HTTPS 链接。
    pending: 通常只需几秒钟，刷新页面即可查看结果。
    failed: 请确认域名的 DNS 已指向本服务器，且 80 或 443 端口可从公网访问。
    not_covered: 服务器的证书文件不含此域名。管理员可以更换证书，或设置 --acme-email。
    unmanaged: Hopline 没有为此域名提供 HTTPS。可由前置代理提供，或由管理员设置 --tls-listen 和 --acme-email。
errors:
  empty_file:domain: 文件是空的。
  file_too_large:domain: 文件超过 {limit} KB 的上限。
  invalid_option:card: 必须是 JSON 对象，可包含 title、description 和 image。
  invalid_path: "{path} 不能作为文件路径。最多 {limit} 个字母、数字、_、-、. 和 /，须带扩展名或位于 .well-known/ 下，且不能位于 -/、api/、rest/ 或 .well-known/acme-challenge/ 下。"
  invalid_url:image: 必须是以 https:// 或 http:// 开头的图片网址。
  missing_file:domain: 请选择一个文件。
  path_taken: "{path} 是（或曾经是）某条链接的短码。"
  reserved_code:file: "{code} 是此域名下一个文件的路径。"
  too_many:domain_files: 每个域名最多 {limit} 个文件。
