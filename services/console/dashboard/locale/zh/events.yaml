sentences:
  "%d ms": "%d 毫秒"
  A webhook tells your own system of clicks, links and conversions as they happen.: Webhook 会把点击、链接变更和转化实时推送给你自己的系统。
  All events: 全部事件
  Copy the signing secret now: 请立即复制签名密钥
  Create webhook: 创建推送
  Delete this webhook? Events that it has yet to get are not sent.: 确定删除这个推送吗？尚未送达的事件将不再发送。
  Events are kept for seven days, so a receiver that was down catches up.: 事件保留七天，接收方恢复后会自动补发。
  Events delivered: 已送达的事件
  Events of the last hour: 最近一小时的事件
  Events sent: 事件数
  Events to send, or none for all: 要推送的事件，不选即全部
  Every event since: 重发此时间之后的全部事件
  Failing: 推送失败
  For a day, requests are signed with both the old secret and the new.: 一天之内，请求会同时带有新旧两个密钥的签名。
  It is sent recipients' links too.: 收件人的链接也会发送到该地址。
  Events may have been missed before: 此时间之前的事件可能有遗漏
  Last error: 最近一次错误
  New webhook: 新建推送
  Next attempt: 下次重试
  No webhooks yet: 还没有事件推送
  None is waiting: 没有积压
  Nothing has happened: 暂无事件
  Oldest first, as the feed and webhooks give them.: 按时间先后排列，内容与事件流和推送一致。
  Oldest event waiting: 最早的积压事件
  Rotate the secret: 更换密钥
  Send a test: 发送测试
  Send again: 重新发送
  Sending again: 正在重新发送
  The receiver answered %d: 接收方返回 %d
  The receiver's address: 接收地址
  The test was delivered: 测试已送达
  Webhook deleted: 推送已删除
  Webhooks: 事件推送
  What came of it: 结果
terms:
  audit:
    webhook.create: 创建事件推送
    webhook.delete: 删除事件推送
    webhook.replay: 重新发送事件
    webhook.rotate: 更换推送密钥
  webhook_failure:
    address_not_allowed: 该地址不是公网地址，运维人员也未放行
    gap: 部分事件可能已丢失：事件已过期，或数据经过恢复
    key_ended: 创建该推送的 API 密钥已失效，更换推送密钥后即可继续
    timeout: 接收方未及时响应
    unreachable: 无法连接接收方
errors:
  address_not_allowed: 该地址不是公网地址。运维人员可以用 --webhook-networks 放行。
  cursor_expired: 事件只保留 {days} 天，该游标已过期，可能漏掉了事件。请不带游标重新开始。
  cursor_expired:restored: 该游标发出之后数据经过了恢复，请不带游标重新开始。
  invalid_cursor:live: 必须是该事件流中某个事件的 id。
  invalid_option:event_type: "{value} 不是事件类型，可选：{known}。"
  invalid_url:webhook: 请输入 http 或 https 地址，不超过 {limit} 字节，且不含用户名和密码。
  out_of_range:replay: 事件只保留 {days} 天，请选择这段时间之内的时间。
  test_failed: 测试未送达。{cause}
  webhook_not_found: 该事件推送不存在。
