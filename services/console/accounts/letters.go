package accounts

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/mail"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
)

// letter is a message by language. The first line is its subject.
type letter map[string]string

var (
	resetLetter = letter{
		"en": "Reset your Hopline password\nSomeone asked to reset the password of %s. To choose a new one, open this link within an hour:\n\n%s\n\n" +
			"If that was not you, ignore this message. Your password stays as it is.\n",
		"zh": "重置你的 Hopline 密码\n有人申请重置 %s 的密码。请在一小时内打开以下链接设置新密码：\n\n%s\n\n如果不是你本人操作，请忽略此邮件，密码不会改变。\n",
	}
	invitationLetter = letter{
		"en": "You are invited to Hopline\n%s invites you to the workspace “%s” on Hopline. To join, open this link within seven days:\n\n%s\n\n" +
			"If you did not expect this, ignore this message.\n",
		"zh": "邀请你加入 Hopline\n%s 邀请你加入 Hopline 工作区“%s”。请在七天内打开以下链接加入：\n\n%s\n\n如果你不认识对方，请忽略此邮件。\n",
	}
)

// Addressee is whom a message is for.
type Addressee struct {
	Address string
	// Language is a tag or an Accept-Language header. English stands in for an unknown one.
	Language string
}

// SendsMail reports whether there is a mail server.
func (s *Service) SendsMail() bool { return s.cfg.Mail != nil }

// ConsoleURL returns the console's address as the operator gave it. Links that leave
// the browser start with it, because anyone can put another host in a request.
func (s *Service) ConsoleURL() string { return s.cfg.ConsoleURL() }

// LinkOrigin returns the start of a link that is shown for passing on. It is the
// origin that the caller reached only if no setting relies on ConsoleURL, since the
// short domain may then not lead to a console at all.
func (s *Service) LinkOrigin(reached string) string {
	if s.cfg.Guarded || s.SendsMail() || s.HasSSO() {
		return s.ConsoleURL()
	}
	return reached
}

func (s *Service) checkAddressee(field string, to *Addressee) error {
	if !s.SendsMail() {
		return problem.New(problem.Conflict, "no_mail", "this installation sends no mail; ask an administrator for a link")
	}
	if to.Address = strings.TrimSpace(width.Fold.String(to.Address)); len(to.Address) > account.MaxName || !mail.IsAddress(to.Address) {
		return problem.Field(field, "invalid_email", "must be one e-mail address")
	}
	return nil
}

func (s *Service) send(ctx context.Context, to Addressee, l letter, values ...any) error {
	var text string
	for _, tag := range link.AcceptedLanguages(to.Language) {
		base, _ := tag.Base()
		text = cmp.Or(text, l[base.String()])
	}
	subject, body, _ := strings.Cut(cmp.Or(text, l["en"]), "\n")
	return s.cfg.Mail.Send(ctx, to.Address, subject, fmt.Sprintf(body, values...))
}

// InviteByMail is Invite, and also mails the link unless to has no address. If the
// mail server does not take it, the invitation stands and is not Mailed.
func (s *Service) InviteByMail(ctx context.Context, actor account.Actor, role account.Role, note string, to Addressee, idempotencyKey string) (NewInvitation, error) {
	if to.Address == "" {
		return s.Invite(ctx, actor, role, note, idempotencyKey)
	}
	if err := cmp.Or(requireOwnerSession(actor), s.checkAddressee("email", &to)); err != nil {
		return NewInvitation{}, err
	}
	if err := s.cfg.Limiter.Allow(ctx, ratelimit.MailedInvitations, link.FormatID(actor.AccountID)); err != nil {
		return NewInvitation{}, err
	}
	made, err := s.Invite(ctx, actor, role, cmp.Or(note, label(to.Address)), idempotencyKey)
	if err != nil {
		return made, err
	}
	if err := s.send(ctx, to, invitationLetter, actor.Name, made.WorkspaceName, s.ConsoleURL()+made.Path()); err != nil {
		s.cfg.Log.ErrorContext(ctx, "cannot mail an invitation", "error", err)
		return made, nil
	}
	made.Mailed = true
	return made, nil
}
