sentences:
  "%s (found)": "%s（已识别）"
  "0 if there is no header.": 没有表头请填 0。
  A column's header in braces stands for that row's cell.: 用花括号括起列名，即代表该行对应的单元格。
  A new group: 新建分组
  An export of Bitly, Shlink, YOURLS, Dub or Hopline.: Bitly、Shlink、YOURLS、Dub 或 Hopline 的导出文件。
  As in the file: 与文件一致
  Change these only if the preview looks wrong.: 仅在预览不正确时才需要调整。
  Check the columns: 核对各列
  Choose a column: 请选择一列
  Comma: 逗号
  Create the links: 生成链接
  Dates: 日期格式
  Day first: 日在前
  Drop a file here, or choose one: 将文件拖到这里，或点击选择
  Encoding: 编码
  Header row: 表头所在行
  Import links: 开始导入
  Month first: 月在前
  No column of URLs? Build each one from the row's cells.: 表格里没有网址？可以用每行的内容拼出来。
  Reading the file: 文件读取方式
  Semicolon: 分号
  Separator: 分隔符
  Tab: 制表符
  The file is larger than the limit of %s. Split it.: 文件超过 %s 的上限，请拆分后再上传。
  The file's name: 默认为文件名
  These are the first rows. Nothing is created until you say so.: 以下是前几行的预览，确认之前不会创建任何链接。
  Try it without importing: 试运行
  Up to %d rows and %s.: 最多 %d 行、%s。
  Uploading: 上传中
  URL template: 网址模板
  Will lead to: 将跳转到
  Worksheet: 工作表
  Which of these reads correctly?: 哪一种显示正确？
  The file does not say how its text is encoded. These are its own cells, as each encoding reads them.: 文件没有注明文字编码。下面是文件中的内容按各种编码读出的样子，点一下正确的那一项即可。
  does not fit this file: 与此文件不符
  Row %d is the header: 第 %d 行是表头
  There is no header: 没有表头
  Is the column “%s” a setting of the links, or just your data?: “%s”这一列是链接的设置，还是普通数据？
  Just my data: 只是普通数据
  "Use as: %s": 用作%s
  "%d cells are unlike the column's phone numbers.": 有 %d 个单元格与该列的其他电话号码不一样。
  Row %d: 第 %d 行
  (empty): （空）
  Dates without a time zone are in %s.: 未注明时区的日期按 %s 计算。
  "%d rows above the list are taken for titles, and get no link:": 名单上方有 %d 行被视为标题，不会生成链接：
  Will be replaced: 将被替换

terms:
  column:
    url: 目标网址
    code: 短码
    title: 标题
    tags: 标签
    expires: 过期时间
    short_url: 短链接
    aliases: 别名
    domain: 域名
    created: 创建时间
    clicks: 点击量
    bot_clicks: 机器点击
    status: 状态
    password: 密码
  column_effect:
    code: 作为设置时，单元格的内容会成为短链接公开的后缀。
    title: 作为设置时，单元格的内容会成为链接的标题。
    tags: 作为设置时，单元格的内容会成为链接的标签。
    expires: 作为设置时，链接过了该日期就会失效。
  encoding:
    utf-8: UTF-8
    gb18030: 简体中文
    big5: 繁体中文
    windows-1252: 西欧语言
    shift_jis: 日文
    euc-kr: 韩文
    windows-1251: 西里尔文
    windows-1250: 中欧语言
    windows-1254: 土耳其文
    windows-1256: 阿拉伯文
    utf-16le: Unicode
    utf-16be: Unicode 大端序

errors:
  ambiguous_column:meaning: 请说明 {column} 这一列是链接的设置，还是普通数据。
  ambiguous_column:meanings: 请说明 {column} 这一列是链接的设置，还是普通数据。
  ambiguous_header: 第 {row} 行（{cells}）可能是表头、标题，也可能是收件人。请指明哪一行是表头。
  ambiguous_sheet: 工作表 {sheets} 的列相同，但一次只能读取一个。请选择其中一个，或把它们合并。
  encoding_needed: 第 {line} 行不是 UTF-8 编码。请选择文件的编码（中文版 Excel 保存的是 gb18030），或另存为 XLSX。
  encoding_needed:named: 第 {line} 行不是 {encoding} 编码。请换一种编码，或另存为 XLSX。
  expiry_past:cell: 该日期已过，链接将无法使用。
  invalid_template:disguised: "{text} 像是占位符，但不会被替换。请用英文花括号括起列名，如 {手机号}。"
  invalid_template:wide: "{text} 是全角字符，在网址中不起分隔作用。请改用半角的 ?、= 或 &。"
  repeated_header: 该行是重复的表头，不是收件人。
  repeated_option: 该选项填了两次：{first} 和 {second}。请只保留一个。
  spreadsheet_error: 单元格里是表格的错误值，请改正其公式。
  spreadsheet_error:uncalculated: 单元格的公式没有保存计算结果。请用表格软件打开后重新保存。
  unfilled_placeholder: 网址中含有占位符，而占位符只在网址模板中才会被替换。请把它填到网址模板里。
  ambiguous_column: "{columns} 都可能符合，请选择其中一列。"
  ambiguous_date: 第 {row} 行的 {value} 无法判断是日在前还是月在前，请在“文件读取方式”中选择。
  broken_text: 有字符在编码转换中丢失。
  broken_upload: 文件上传不完整，请重试。
  conflicting_hyperlink: 单元格显示的网址与其超链接 {target} 不同，请改正或删除超链接。
  conflicting_options:template: 网址模板和网址列只能选其一。
  empty_file: 文件是空的。
  extra_cells: 该行有 {cells} 个单元格，而表头只有 {columns} 列。含分隔符的值请加引号。
  field_too_large: "{name} 超过了 {limit} 字节的上限。"
  file_too_large: 文件超过 {limit}，请拆分后再上传。
  invalid_date: "{date} 不是日期，请写成 2027-03-31 或 2027-03-31 18:00。"
  invalid_date_order: 日期顺序只能是 {day_first} 或 {month_first}。
  invalid_delimiter: "{value} 不能作为分隔符。"
  invalid_header_row: "{value} 不是行号。"
  invalid_header_row:empty: 第 {row} 行是空行，或太靠下，不能作为表头。
  invalid_template: 网址模板有误。请以 https:// 开头，并用 {列名} 表示单元格。
  invalid_template:brace: 花括号不成对。请用 {列名} 表示单元格。
  missing_file: 请选择文件。
  missing_url:cell: 网址单元格是空的。
  missing_value: "“{column}”列的单元格是空的。请补全，或者给出默认值。"
  no_rows: 文件只有表头，没有数据。
  no_url_column: 没有找到网址列。请选择一列，或填写网址模板。
  not_multipart: 请以 multipart/form-data 形式上传文件。
  rounded_number: 数字已被表格软件舍入或改写。请把该列设为文本格式后重新输入。
  row_too_large: 第 {row} 行的内容超过了 {limit} 的上限。
  too_many_columns: 第 {row} 行超过了 {limit} 列的上限。
  too_many_fields: 表单超过了 {limit} 项的上限。
  too_many_files: 一次只能上传一个文件。
  too_many_hyperlinks: 工作表中的超链接超过 {limit} 个。
  too_many_rows: 文件超过 {limit} 行，请拆分后再上传。
  unknown_column: 没有 {name} 这一列。文件中的列有：{columns}
  unknown_encoding: 无法识别编码 {value}。
  unknown_option: 没有 {name} 这个选项。
  unknown_sheet: 没有工作表 {name}。工作簿中有：{sheets}
  unpacks_too_large: 工作簿解压后超过 {limit}，请拆分或另存为 CSV。
  unsupported_file: 不支持这种文件。请另存为不带密码的 XLSX 或 CSV。
  unreadable_file:damaged: 工作簿已损坏或不完整，请打开后重新保存。
  unreadable_file:no_worksheet: 工作簿中没有可见的工作表。
  unreadable_file:open_quote: 第 {row} 行的引号（"）没有闭合，请补上或删除。
