sentences:
  "%d rows have been erased": 已清除 %d 行
  A recipient's link: 收件人的链接
  Erase now, for good, the recipients of campaigns more than %d days old?: 确定立即永久清除上传已超过 %d 天的活动的收件人信息吗？
  "Columns kept: %s": 保留的列：%s
  "Copies elsewhere: follow-ups and other campaigns, downloads, backups, and a MySQL server's own logs and free space.": 别处的副本：跟进活动和其他活动、已下载的文件、备份，以及 MySQL 服务器自身的日志和空闲空间。
  Counted from a campaign's upload. No column is kept, and links lose the parts that came from cells. Totals stay.: 从活动上传时算起。所有列都不保留，链接中来自单元格的部分会被去掉，汇总数据保留。
  "Days until erasure: %s": 保留天数：%s
  Destinations without the parts that came from erased cells. If a cell was the whole URL, its link leads to the site's home page. If it was part of the host, the link stops working.: 目标网址，但去掉来自被清除单元格的部分。若单元格就是整个网址，链接将跳转到该网站首页；若是域名的一部分，链接将失效。
  Erase after this many days: 多少天后清除
  Erase for good: 永久清除
  Erase these rows for good? Their links stop working, and their clicks lose the address and browser details. Totals, short codes, earlier downloads and backups stay.: 确定永久清除这些行吗？其链接将失效，点击记录中的 IP 地址和浏览器详情也会清除。汇总数据、短码、已下载的文件和备份会保留。
  Erase this person: 清除此人
  "Every cell goes for good: from the sheet, the messages and the links' destinations, titles and tags. So do the links' history, the campaign's fixes, and the address and browser details in each click.": 所有单元格的内容将从表格、消息以及链接的目标网址、标题和标签中永久清除。链接的修改历史、活动的修正记录，以及每次点击的 IP 地址和浏览器详情也一并清除。
  Every destination, with any name or number in it.: 全部目标网址，包括其中的姓名或号码。
  Your opt-out page can then no longer tell who came.: 此后，您的退订页面将无法识别来访者。
  Every download of a sheet is in the audit log.: 每次下载表格都会记入审计日志。
  Find a person: 查找收件人
  Found in %d rows: 在 %d 行中找到
  Keep the links working as they were sent: 保持链接与发送时一致
  Keep them: 一直保留
  Keep these columns: 保留这些列
  Let viewers and read-only keys see recipients and their links, not only totals: 允许查看者和只读密钥查看收件人及其链接，而不只是汇总数据
  No campaign holds this person: 所有活动中都没有此人
  Numbers match however they are written, and addresses in any case.: 号码不论写法都能匹配，邮箱不区分大小写。
  Phone number or e-mail address: 手机号或邮箱
  Recipients' details: 收件人信息
  See, download or erase what all of this workspace's campaigns hold about one recipient.: 查看、下载或清除本工作区所有活动中某位收件人的信息。
  The audit log notes that you searched, but not for whom.: 审计日志只记录你查找过，不记录查找的是谁。
  The columns ticked above, also where links were made from them.: 上面勾选的列，以及链接中来自这些列的内容。
  The erasure has begun, and goes on without this page.: 清除已开始，离开本页也会继续。
  The headers, the file's name, and the text that you typed for the campaign.: 表头、文件名，以及你为活动填写的文字。
  The short links, whose codes are the cells of “%s”.: 短链接，其短码就是“%s”列的内容。
  The short links.: 短链接。
  Their expiry dates, from “%s”.: 来自“%s”列的过期时间。
  Their message: 此人的消息
  Totals, and each click's time, place, kind of device and referring site.: 汇总数据，以及每次点击的时间、地区、设备类型和来源网站。
  What stays: 保留的内容
terms:
  audit:
    campaign.download: 下载活动数据
    import.download: 下载导入的行
    recipient.search: 查找收件人
    recipient.download: 下载收件人的信息
    recipient.erase: 清除一位收件人
    workspace.guard_recipients: 修改收件人信息的保护设置
  guard:
    erase_after_days=0: 一直保留收件人信息
    keep_links=true: 保留了目标网址
    viewers_see_recipients=true: 查看者可以看到收件人
    viewers_see_recipients=false: 查看者只能看到汇总数据
errors:
  invalid_contact: 请输入一个手机号或一个邮箱地址。
  invalid_contact:several_countries: 该号码在 +{one} 和 +{other} 下属于不同的人。请加上国家代码。
  too_many_rows:person: 该内容出现在 {limit} 行以上，不像是某一个人的。请改为清除含有它的活动。
  totals_only: 查看者和只读密钥只能看到活动的汇总数据，除非所有者在工作区设置中放开。
