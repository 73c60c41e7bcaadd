errors:
  invalid_message:broken: 文案中有字符在转换编码时丢失。请以 UTF-8 提交。
  invalid_message:code: "{text} 既可能指短码，也可能指表格中的同名列。指短码请写 {link}；指该列请用花括号括起它的列字母。"
  invalid_message:disguised: "{text} 像是占位符，但不会被替换。请用英文花括号，如 {姓名}，或换一种写法。"
  invalid_message:dollar: "无法确定 {text} 是否要显示 $ 符号。不显示请写 {without}，要显示请写 {with}。"
  invalid_message:link: "{text} 没有指明是哪条链接。请写成其中之一：{links}。"
  invalid_message:long: 文案有 {count} 个字符，超过了 {limit} 个的上限。
  invalid_message:placeholders: 文案有 {count} 个占位符，超过了 {limit} 个的上限。
  invalid_sms_rules: 只能是 {gsm} 或 {china}。
