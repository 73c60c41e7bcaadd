sentences:
  "# selected": "已选 # 条"
  "%d characters": "%d 位"
  "%d clicks": "%d 次点击"
  "%d links": "%d 条链接"
  "%d links deleted for good": 已彻底删除 %d 条链接
  "%d links moved to the recycle bin": 已将 %d 条链接移入回收站
  A link stays in one group, and a group has its own analytics.: 每条链接固定属于一个分组，每个分组有独立的统计数据。
  Add tags when you edit a link, or select several links and tag them at once.: 编辑链接时可以添加标签，也可以勾选多条链接批量添加。
  Add these tags: 添加这些标签
  All tags: 全部标签
  Any status: 全部状态
  Apply: 确定
  Archive: 归档
  Archived: 已归档
  Code length: 短码长度
  Codes: 短码生成方式
  Create group: 创建分组
  Delete: 删除
  Delete these links for good? This cannot be undone, and their codes can never be used again.: 确定彻底删除这些链接吗？此操作无法撤销，短码也不能再次使用。
  Deleted links wait here until you restore them or delete them for good.: 删除的链接会留在这里，可以恢复或彻底删除。
  Edit group: 编辑分组
  Export for Excel: 导出 Excel
  Group created: 分组已创建
  Group saved: 分组已保存
  Has more than one destination: 有多个目标网址
  Link with options: 自定义链接
  Make your first short link: 创建你的第一条短链接
  Most clicks: 点击最多
  New group: 新建分组
  Newest first: 最新创建
  No links match: 没有匹配的链接
  No links yet: 还没有链接
  No tags yet: 还没有标签
  Order: 排序
  Paste a long URL: 粘贴长网址
  Paste a URL above. For a whole sheet of recipients, start a campaign.: 在上方粘贴网址即可。如需为整张收件人表格生成链接，请新建活动。
  Recycle bin: 回收站
  Remove these tags: 移除这些标签
  Rename: 重命名
  Search code, title or URL: 搜索短码、标题或网址
  Select %s: 选择 %s
  Select all: 全选
  Shorten: 生成短链
  Tag: 标签
  Tag the selected links: 为所选链接设置标签
  Tags sort links across groups. A link can have several.: 用标签跨分组整理链接，一条链接可以有多个标签。
  Take the tag “%s” off every link? The links stay.: 确定从所有链接上移除标签“%s”吗？链接本身会保留。
  The links that your team makes will show here.: 团队创建的链接会显示在这里。
  The recycle bin is empty: 回收站是空的
  Try other words, or take a filter off.: 换个关键词，或减少筛选条件。
  Unarchive: 取消归档
  Your short link is ready: 短链接已生成
  "%s is blocked": "%s 已被屏蔽"
  A database server is not answering, so this page is incomplete.: 有一台数据库服务器没有响应，本页内容不完整。
  "A database server is not answering, so this page leaves out %d groups:": 有一台数据库服务器没有响应，本页缺少 %d 个分组的数据：
  Delete “%s” for good, with all its links and campaigns? The links stop working at once, and their codes can never be used again. This cannot be undone.: 确定彻底删除“%s”及其中的全部链接和活动吗？链接会立即失效，短码也不能再次使用。此操作无法撤销。
  Find a group: 查找分组
  Find a tag: 查找标签
  Group deleted: 分组已删除
  Nothing has that name.: 没有找到这个名称。
  There are more. Type some of the name.: 还有更多结果，请输入名称的一部分。
  Try fewer or other words.: 试试更短或其他的关键词。

terms:
  audit:
    group.delete: 删除分组
  strategy:
    snowflake: 不易猜测
    random: 完全随机
    hash: 按网址哈希
    counter: 尽可能短

errors:
  default_group: 工作区的默认分组不能删除。
  invalid_cursor: 分页位置已失效，请回到第一页。
  invalid_option:between: 必须在 {least} 到 {most} 之间。
  invalid_option:page_size: 请输入 1 到 {most} 之间的整数。
  invalid_option:qr_size: 这条链接的二维码至少需要 {least} 像素。
  invalid_selection: 请选择 1 到 {limit} 条链接。
  partly_done: "{total} 条链接中处理了 {done} 条，在 {link} 处停止。请刷新页面查看。"
