sentences:
  "%d codes are taken": "%d 个短码已被占用"
  "%d errors": "%d 行出错"
  "%d links would change": 将修改 %d 条链接
  "%d of %d recipients clicked": "%[2]d 位收件人中有 %[1]d 位点击"
  "%d of %d rows": "%d / %d 行"
  "%d results would not be valid URLs, so this cannot be applied.": 有 %d 条结果不是有效的网址，无法执行。
  "%d rows": "%d 行"
  "%d of %d links restored; the others have been edited since": "%[2]d 条链接中已恢复 %[1]d 条，其余此后被修改过"
  All rows: 全部行
  Already here: 已存在
  Delete the campaign: 删除活动
  Delete this campaign, its sheet and its links for good? Links that you have sent will stop working.: 确定永久删除该活动及其表格和链接吗？已发出的链接将失效。
  "Every code in the file starts with the folder %s, so each link is made twice: with it, and without.": 文件中的短码都以目录 %s 开头，因此每条链接各建两条：一条带该目录，一条不带。
  Fix %s: 修正 %s
  Import for real: 正式导入
  Import them even if some arrive without their password, expiry or limit: 即使部分链接会失去密码、有效期或次数限制，仍然导入
  Not undone: 未能撤销
  Only in %s: 仅限 %s
  Partly undone: 部分撤销
  Replace some text in every destination of this campaign. The short links that you have sent stay the same.: 在该活动所有链接的目标网址中查找并替换，已发出的短链接保持不变。
  Replace some text in the destinations of the links that this import made. The short links stay the same.: 在本次导入所生成链接的目标网址中查找并替换，短链接保持不变。
  Row %d: 第 %d 行
  The campaign has been deleted: 活动已删除
  The campaign is being deleted. Its last links stop working in a few minutes.: 正在删除活动，其余链接将在几分钟内失效。
  Use more of the columns: 使用更多列
  Whole group: 整个分组
  Would be made: 将生成链接
  And fix a wrong destination, even after sending.: 发出后发现网址有误，也能批量修正。
  Apply the fix: 确认修正
  Bring your links over from another shortener, with their codes and click totals.: 从其他短链接服务迁入链接，保留原有短码和点击总数。
  Clicked: 已点击
  Did not click: 未点击
  Download for Excel: 下载 Excel
  Download the same sheet with short links, for your SMS or e-mail tool.: 下载带短链接的表格，交给短信或邮件平台发送。
  Download this list: 下载此名单
  Earlier fixes: 修正记录
  Erase recipients' details: 清除收件人信息
  Errors: 出错
  Find: 查找
  Full report: 完整报告
  Give each recipient a link of their own, and see who clicked.: 一人一链，谁点了一目了然。
  Go on: 继续
  Hopline reads exports of Bitly, Shlink, YOURLS, Dub and itself. It never overwrites a link.: 支持 Bitly、Shlink、YOURLS、Dub 和 Hopline 的导出文件，不会覆盖已有链接。
  It takes effect at once, and you can undo it.: 修正立即生效，之后可以撤销。
  Links made: 已生成链接
  Making the links: 正在生成链接
  "New domains for these links: %s": 这些链接需要新增的域名：%s
  No campaigns yet: 还没有活动
  No destination has that text: 没有目标网址包含这段文字
  Nobody is on this list.: 此名单暂时没有人。
  Nothing has been imported: 还没有导入记录
  "One of the destinations:": 目标网址示例：
  Preview: 预览
  Put the earlier destinations back? Links edited since this fix keep their edits.: 确定恢复之前的目标网址吗？此后单独修改过的链接不受影响。
  Recipients' details erased on %s: 收件人信息已于 %s清除
  Replace some text in every destination of this group. The short links that you have sent stay the same.: 在该分组所有链接的目标网址中查找并替换，已发出的短链接保持不变。
  Replace with: 替换为
  Rows: 总行数
  See who clicked: 查看谁点击了
  Send the links: 发送链接
  Show the links: 查看链接
  Stop: 中止
  The recipients' details have been erased: 收件人信息已清除
  The search is exact, capital letters included.: 查找为精确匹配，区分大小写。
  These are the first rows. The download has them all.: 这里只显示前几行，完整名单请下载。
  This stopped before the end. The links made so far work.: 任务中途停止，已生成的链接可以正常使用。
  "This was a trial run: the figures say what would happen, and nothing was imported.": 这是一次试运行：以下为预计结果，实际没有导入任何链接。
  Trial run: 试运行
  Undo: 撤销
  Upload a sheet of recipients, and get it back with a short link on every row.: 上传收件人表格，为每一行生成专属短链接。
  Upload your sheet: 上传表格
  You can leave this page. The work goes on.: 可以离开此页面，任务会在后台继续。
  You see the result before anything changes.: 先预览结果，确认后才会修改。
  Your sheet, with a short link or an error on every row.: 在你的表格中，每一行都附上了短链接或出错原因。

terms:
  job:
    staging: 上传中
    running: 进行中
    done: 已完成
    failed: 已中止
    undoing: 撤销中
    undone: 已撤销
  row_outcome:
    made: 已导入
    would_be_made: 将导入
    partly_made: 部分导入
    would_be_partly_made: 将部分导入
    already_here: 已存在
    failed: 出错
    not_reached: 未处理
  recipient_link:
    scheduled: 链接未生效
    disabled: 链接已停用
    expired: 链接已过期
    used_up: 链接次数已用完
    blocked: 链接已封禁
    deleted: 链接已删除

errors:
  cancelled: 任务已被手动中止。
  code_taken:by_deleted: 短码 {code} 在 {host} 上已被一条删除的链接占用。
  code_taken:by_earlier_row: 短码 {code} 在 {host} 上已被前面的行占用，且目标网址不同。
  code_taken:by_others: 短码 {code} 在 {host} 上已被他人占用。
  code_taken:leads_elsewhere: 短码 {code} 在 {host} 上已被占用，它指向 {url}。
  conflicting_options:group_codes: 该分组已有自己的短码方式和长度，请不要另行设置。
  domain_is_destination: "{host} 上的短链接大多指向该网站本身，因此它不能作为短链接域名。请为这些链接指定域名。"
  erased: 该活动的收件人信息已清除，无法继续。
  fixed_meanwhile: 剩余的行会漏掉修正 {id}。请先撤销该修正，继续生成，待全部完成后再修正。
  invalid_code:root: 该短链接没有短码，请改为设置域名的首页跳转。
  invalid_host:cell: "{value} 不是域名。"
  invalid_id: 分组无效。
  invalid_number:cell: "{value} 不是整数。"
  invalid_option:json_list: 不是 API 所用格式的 JSON 列表。
  invalid_option:number: 请输入数字。
  invalid_result: "{matched} 条结果中有 {invalid} 条不是有效的网址，例如 {example}，因此未做任何修改。"
  invalid_rewrite:empty: 请填写要查找的内容。
  invalid_rewrite:same: 替换内容不能与查找内容相同。
  no_code_column: 没有找到短码或短链接列，请选择一列。
  not_resumable: 失败的修正无法继续，请撤销它。
  password_unknown: 该链接有密码，但文件没有给出可用的密码。请在单元格中填写新密码。
  rewrite_failed: 修正 {id} 中途停止，请撤销它。
  still_running: 任务仍在进行，请等待完成。
  too_many:aliases: 每行最多只能有 {limit} 条短链接。
  too_many_domains: 文件中的域名超过 {limit} 个。请检查各列，或指定一个域名。
  too_many_groups:in_file: 文件中的分组超过 {limit} 个。请拆分文件，或指定一个分组。
  too_many_links: 文件中的短链接超过 {limit} 条，请拆分后再上传。
  unknown_domain:in_import: "{host} 不是该工作区的域名。请让管理员添加它，或为导入指定域名。"
  url_too_long:after_fix: 替换后会超过 {limit} 字节的上限。
  erased:reason: 出错原因已随该行的信息一并清除。
  fixed_again: 之后的修正 {id}（{find} 改为 {replace}）也修改了其中的链接，请先撤销它。
  group_archived:resume: 所在分组已归档，不能添加链接。请先取消归档。
  group_wide_fix: 修正 {id} 针对整个分组 {group}，请到该分组中撤销。
  main_link:existing: 该行的主链接 {link} 已存在。
  main_link:made: 该行的主链接 {link} 已生成。
  main_link:planned: 该行的主链接 {link} 仍会生成。
  may_be_unprotected: "{source} 导出的文件可能不含密码、有效期和定向规则，原本受保护的链接导入后人人可以打开。如仍要导入，请勾选确认。"
  may_be_unprotected:column: 不会导入 {column} 列，受其限制的链接导入后人人可以打开。如仍要导入，请勾选确认。
  may_be_unprotected:shlink: Shlink 导出的文件不含生效时间、有效期、次数限制和跳转规则，原本受限的链接导入后人人可以打开。如仍要导入，请勾选确认。
  not_a_dry_run: 导入 {id} 不是试运行。
  not_reached: 任务在处理到这一行之前就停止了。
  too_many_passwords: 文件中不同的明文密码超过 {limit} 个，请拆分后再上传。
