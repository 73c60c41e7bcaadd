sentences:
  Account deleted: 账号已删除
  Address confirmed: 邮箱地址已确认
  Also send it by e-mail to: 同时发送到邮箱
  An account from before mail was set up gets none until its address is confirmed. Ask an administrator for a link.: 启用邮件之前创建的账号，在确认邮箱地址前不会收到邮件，请向管理员索取链接。
  No reset link is mailed to %s until you confirm that it is your address.: 在你确认 %s 是你的邮箱之前，重置链接不会发送到该地址。
  This is my address: 这是我的邮箱
  Whoever reads the mail of %s will be able to reset your password.: 能查看 %s 邮件的人都将可以重置你的密码。
  Belongs to the workspace: 归工作区所有
  Check your mail: 请查收邮件
  Code from your app, or a recovery code: 验证器中的验证码或恢复码
  Connect: 绑定
  Connect another: 更换绑定
  Connect your company account, to sign in with it.: 绑定企业账号后，即可用它登录。
  Continue: 继续
  Continue with single sign-on: 使用单点登录
  Create reset link: 生成重置链接
  Delete %s for good? Their own keys stop working. Their links, and workspaces' keys, stay.: 确定永久删除 %s 吗？其个人密钥随即失效，已创建的链接和工作区密钥不受影响。
  Delete your account: 注销账号
  E-mail address: 邮箱地址
  Each lets you in once without your phone. They are not shown again.: 手机不在身边时，每个恢复码可登录一次。它们不会再次显示。
  Forgot your password?: 忘记密码？
  Forgot your password? An administrator can give you a link to reset it.: 忘记密码？请向管理员索取重置链接。
  Here a password alone is not enough. Have an authenticator app ready for %s.: 本站要求开启两步验证。请为 %s 准备好身份验证器应用。
  If an account with a password has that address, a link is on its way. It works for an hour.: 如果该邮箱对应一个使用密码的账号，重置链接即将送达，一小时内有效。
  If you give an address, it must be your own. Password resets go there.: 如果填写邮箱，请务必使用本人的邮箱，密码重置链接会发到那里。
  If you sign in with a user name, ask an administrator for a link instead.: 如果你用用户名登录，请向管理员索取重置链接。
  It goes on working when you leave, and cannot do what only owners may.: 你离开后密钥仍然有效，但不能执行仅限所有者的操作。
  It works once, for a day, and is not shown again.: 链接一天内有效，只能使用一次，且不会再次显示。
  Keep these recovery codes: 请妥善保存恢复码
  New recovery codes: 重新生成恢复码
  "On. Recovery codes left: %d.": 已开启，还剩 %d 个恢复码。
  Or type the secret into it.: 也可以手动输入密钥。
  Remove second factor: 关闭两步验证
  Remove the second factor of %s? Make sure that it is really they who ask.: 确定关闭 %s 的两步验证吗？请先确认是其本人提出的请求。
  Replacing a password disconnects single sign-on. Connect it again under Your account.: 重置已有的密码会解除单点登录的绑定，请在“我的账号”中重新绑定。
  Reset password: 重置密码
  Scan this with your authenticator app: 请用身份验证器应用扫码
  Second factor: 两步验证
  Second factor removed: 两步验证已关闭
  Send me a link: 发送重置链接
  Sent to %s: 已发送至 %s
  Set up a second factor: 开启两步验证
  Single sign-on: 单点登录
  The code that it shows: 应用中显示的验证码
  The mail server did not take the message for %s.: 邮件服务器未接收发给 %s 的邮件。
  The old ones stop working.: 原有的恢复码将失效。
  With one, signing in also takes a code from an app on your phone.: 开启后，登录时还需输入手机应用中的验证码。
  You can sign in with your company account.: 你可以使用企业账号登录。
  You get a link with which %s can choose a new password.: 你将得到一个链接，%s 可以通过它设置新密码。
  Your own keys stop working. Your links stay. This cannot be undone.: 你的个人密钥将失效，已创建的链接不受影响。此操作无法撤销。

terms:
  ban_reason:
    too many requests for a reset link: 申请重置链接的次数过多
  audit:
    account.add_second_factor: 开启两步验证
    account.connect_sso: 绑定单点登录
    account.delete: 删除账号
    account.remove_second_factor: 关闭两步验证
    account.renew_recovery_codes: 重新生成恢复码
    account.reset_link: 生成密码重置链接
    account.sign_in_sso: 通过单点登录进入

errors:
  code_required: 请输入身份验证器应用中显示的验证码。
  conflicting_options:workspace_key: 管理员密钥不能归工作区所有。
  invalid_email: 请填写一个有效的邮箱地址。
  last_owner:named: 你是“{workspace}”唯一的所有者，请先指定其他所有者。
  sso_name_taken: 已有名为 {name} 的账号。如果是你的，请先用密码登录，再到“我的账号”中绑定单点登录。
  no_mail: 本站未配置邮件，请向管理员索取链接。
  no_sso: 本站未配置单点登录。
  passwords_off: 本站已关闭密码登录，请使用单点登录。
  protected_account:delete: 首位管理员不能删除；删除自己的账号需要验证密码。
  protected_account:reset: 不能对自己或首位管理员执行此操作。请在服务器上运行“hopline reset-password”。
  reset_link_invalid: 该链接已被使用或已过期，请重新申请。
  second_factor_off: 该账号尚未开启两步验证。
  second_factor_on: 该账号已开启两步验证，请先关闭。
  second_factor_required: 本站要求两步验证，请先开启。
  sso_domain: "{address} 未经验证，或其域名不允许登录本站。"
  sso_failed: 无法确认登录服务的应答。请重新登录，或请运维人员查看日志。
  sso_refused: 登录服务未允许你登录。
  sso_stale: 本次登录已过期、已被使用，或是在其他浏览器中发起的，请重新登录。
  sso_taken: 该企业账号已绑定其他账号。
  sso_unverified: 登录服务没有提供已验证的邮箱。请先在登录服务中验证邮箱，或索取邀请。
  too_many_codes: 验证码错误次数过多，请在 {minutes} 分钟后重试。
  wrong_code: 验证码有误或已被使用，请等待下一个。
