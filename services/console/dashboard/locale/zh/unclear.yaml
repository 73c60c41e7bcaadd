errors:
  ambiguous_column:own_site: 只有 {column} 这一列是网址，但它可能是收件人自己的网站或图片。如果确实要跳转到这些网址，请选择该列；否则请填写网址模板。
  extra_cells:no_header: 该行有 {cells} 个单元格，而大多数行只有 {columns} 个。含分隔符的值请加引号，或者加上表头。
  missing_value:mark: 单元格的内容表示没有值。请补全，或者给出默认值，例如 {example}。
  missing_value:masked: 部分内容已被隐藏，落地页无法识别访客。请导出完整内容。
  pasted_url:divider: "{text} 不能用来分隔参数，页面将收不到该参数。请改用半角的 ? 或 &。"
  pasted_url:ending: 网址以 {text} 结尾，可能不完整，或后面带了其他文字。请改正，或对这部分做百分号编码。
  pasted_url:second: 单元格里还有第二个网址。请只保留一个；如果它是第一个网址的一部分，请做百分号编码。
  total_row: 这是合计行或表尾，不是收件人。
  unfilled_placeholder:foreign: 网址中的 {text} 在短链接里不会被替换。请填入实际的值，或使用网址模板。
