sentences:
  Length %d: 长度 %d
  '%d messages': '%d 条短信'
  '%d messages are UCS-2, with 70 characters a part': '%d 条短信需用 UCS-2 编码，每条仅 70 字'
  '%d parts': 计 %d 条
  '%d parts fewer': 少计费 %d 条
  '%d parts to pay for': 共计费 %d 条
  '%d repeat an earlier row.': 有 %d 行与前面的行重复。
  '%d rows of the file will get no link.': 整个文件中有 %d 行不会生成链接。
  '%s is not in the message.': 文案中没有 %s。
  A header in braces stands for that row's cell. {city|your town} has a default for an empty one.: 用花括号括起列名，即代表该行的单元格。{城市|本地} 表示单元格为空时填“本地”。
  A marketing text must end in %s.: 营销短信必须以“%s”结尾。
  A row that repeats an earlier one gets no link. Phone numbers are compared as numbers, and addresses without case.: 与前面重复的行不会生成链接。手机号不论写法，邮箱不分大小写。
  Add a column of bare codes, for a gateway's template: 另加一列短码，供短信平台的模板变量使用
  Add a link: 添加链接
  Billed as: 计费规则
  Codes, titles, tags and the kind of redirect.: 短码、标题、标签和跳转方式。
  Do it: 采用
  Each row draws one of these pages, and the sheet says which.: 每行按比例抽取其中一个页面，结果写入表格。
  ? For a column of URLs, put only its header in braces. Opening the opt-out does not count as a click, and keeps that person out of follow-ups.
  : 要用某一列的网址，只需用花括号括起列名。打开退订链接不计为点击，此人也不会进入后续跟进。
  For each link.: 按每条链接计。
  Get a domain of at most %d characters: 换一个不超过 %d 个字符的域名
  Get each row's finished text, and see what it costs as an SMS.: 为每行生成完整文案，并查看短信的计费条数。
  Give nobody two messages.: 避免同一个人收到两次。
  'Hi {name}, your offer is here: {link}': 【签名】{姓名}您好，点击 {link} 领取优惠，拒收请回复R
  International (GSM): 国际短信（GSM）
  Is the opt-out: 这是退订链接
  Leave out https://: 省略 https://
  Leave out https:// and use codes of %d characters: 省略 https:// 并改用 %d 位短码
  Length of codes: 短码长度
  Mainland China: 中国大陆
  Message: 短信文案
  More options: 更多选项
  No repeats in: 按此列去重
  Only for a new group.: 仅适用于新建分组。
  Repeats: 去重
  Repeats, expiry, targeting, an A/B test, codes.: 去重、有效期、定向跳转、A/B 测试、短码。
  Row %d, with made-up codes: 第 %d 行（短码为示例）
  Row %s: 第 %s 行
  See why: 查看原因
  Several links a row: 每行多条链接
  Shorten the text by %d characters: 把文案缩短 %d 个字
  Such as an offer and an opt-out, each with its own clicks.: 例如一条活动链接加一条退订链接，分别统计点击。
  Text: 文案
  Text touches %s, and a phone may take it for part of the link. Put a blank between.: '%s 紧挨着文字，手机可能把文字当成链接的一部分。请加一个空格。'
  The longest: 最长的几行
  The row's usual page: 该行原本的网址
  There is no 【signature】. One that your gateway adds is billed, but is not counted here.: 缺少【签名】。短信平台自动添加的签名同样计费，但这里没有算入。
  These URLs would go out as they are, and nobody's clicks on them would be counted.: 这些网址会原样发出，无法统计点击。
  Turn them into short links: 转换为短链接
  Use codes of %d characters: 改用 %d 位短码
  Use plain quotes, dashes and blanks: 改用半角的引号、连字符和空格
  Use the domain %s: 改用域名 %s
  What would save a part: 如何少计费
  in your text: 在文案中
  in “%s”, first in row %d: 在“%s”列，首见于第 %d 行
  【 and 】 may stand only round the signature.: 【】只能用于签名。
errors:
  invalid_message:broken: 文案中有字符在转换编码时丢失。请以 UTF-8 提交。
  invalid_message:code: "{text} 既可能指短码，也可能指表格中的同名列。指短码请写 {link}；指该列请用花括号括起它的列字母。"
  invalid_message:disguised: "{text} 像是占位符，但不会被替换。请用英文花括号，如 {姓名}，或换一种写法。"
  invalid_message:dollar: "无法确定 {text} 是否要显示 $ 符号。不显示请写 {without}，要显示请写 {with}。"
  invalid_message:sign: 短信以 {sign} 开头，会被表格软件当成公式。请改用文字开头。
  invalid_message:link: "{text} 没有指明是哪条链接。请写成其中之一：{links}。"
  invalid_message:long: 文案有 {count} 个字符，超过了 {limit} 个的上限。
  invalid_message:placeholders: 文案有 {count} 个占位符，超过了 {limit} 个的上限。
  invalid_sms_rules: 只能是 {gsm} 或 {china}。
