// Package mail sends plain text through an SMTP server.
package mail

import (
	"cmp"
	"context"
	"errors"
	"net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	smtp "github.com/wneessen/go-mail"
)

const timeout = 15 * time.Second

// Sender is safe for concurrent use.
type Sender struct {
	host, from string
	options    []smtp.Option
}

// New returns a Sender for a server's URL. It connects to nothing, and its errors
// never quote the URL, which may hold a password.
//
// smtps:// is TLS from the start. smtp:// insists on STARTTLS, unless the server
// is on loopback. smtp+insecure:// has neither, and takes no password.
func New(server, from string) (*Sender, error) {
	u, err := url.Parse(server)
	if err != nil || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the server must be like smtp://user:password@host:587, with any of / ? # % in the password percent-encoded")
	}
	if _, err := mail.ParseAddress(from); err != nil {
		return nil, errors.New("the sender must be like links@example.com or 'Hopline <links@example.com>'")
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	security, auth, usualPort := smtp.WithTLSPolicy(smtp.TLSMandatory), smtp.SMTPAuthAutoDiscover, "587"
	switch {
	case u.Scheme == "smtps":
		security, usualPort = smtp.WithSSL(), "465"
	case u.Scheme == "smtp" && (addr.IsLoopback() || u.Hostname() == "localhost"):
		security, auth = smtp.WithTLSPolicy(smtp.NoTLS), smtp.SMTPAuthPlainNoEnc
	case u.Scheme == "smtp+insecure" && u.User == nil:
		security, usualPort = smtp.WithTLSPolicy(smtp.NoTLS), "25"
	case u.Scheme != "smtp":
		return nil, errors.New("the server must start with smtp://, smtps:// or, if it takes no password, smtp+insecure://")
	}
	port, _ := strconv.Atoi(cmp.Or(u.Port(), usualPort)) // NewClient checks its range
	s := &Sender{host: u.Hostname(), from: from, options: []smtp.Option{security, smtp.WithPort(port), smtp.WithTimeout(timeout)}}
	if u.User != nil {
		password, _ := u.User.Password()
		s.options = append(s.options, smtp.WithSMTPAuth(auth), smtp.WithUsername(u.User.Username()), smtp.WithPassword(password))
	}
	if _, err := smtp.NewClient(s.host, s.options...); err != nil {
		return nil, err
	}
	return s, nil
}

// IsAddress reports whether text is one bare e-mail address.
func IsAddress(text string) bool {
	parsed, err := mail.ParseAddress(text)
	return err == nil && parsed.Address == text
}

// Send returns once the server has taken the message.
func (s *Sender) Send(ctx context.Context, to, subject, text string) error {
	message := smtp.NewMsg(smtp.WithNoDefaultUserAgent())
	if err := errors.Join(message.From(s.from), message.To(to)); err != nil {
		return err
	}
	message.Subject(subject)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(smtp.TypeTextPlain, text)
	client, err := smtp.NewClient(s.host, s.options...)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, message)
}
