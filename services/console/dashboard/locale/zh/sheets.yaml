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

errors:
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
  invalid_date: "{value} 不是日期，请写成 2027-03-31 或 2027-03-31 18:00。"
  invalid_date_order: 日期顺序只能是 {day_first} 或 {month_first}。
  invalid_delimiter: "{value} 不能作为分隔符。"
  invalid_header_row: "{value} 不是行号。"
  invalid_header_row:empty: 第 {row} 行是空行，或太靠下，不能作为表头。
  invalid_template: 网址模板有误。请以 https:// 开头，并用 {列名} 表示单元格。
  invalid_template:brace: 花括号不成对。请用 {列名} 表示单元格。
  missing_file: 请选择文件。
  missing_url:cell: 网址单元格是空的。
  missing_value: "“{column}”列的单元格是空的。"
  no_rows: 文件只有表头，没有数据。
  no_url_column: 没有找到网址列。请选择一列，或填写网址模板。
  not_multipart: 请以 multipart/form-data 形式上传文件。
  rounded_number: "“{column}”列的数字已被表格软件舍入。请把该列设为文本格式，或上传 XLSX。"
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
