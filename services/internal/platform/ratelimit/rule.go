package ratelimit

import (
	"net/netip"
	"time"
)

// Rule allows Burst calls at once, and earns one more call every Every.
type Rule struct {
	// Name keeps the rule's counts apart from those of others, and labels its metric.
	Name  string
	Burst int
	Every time.Duration
	// What completes the message "too many ...".
	What string
}

// DefaultKeyRate is the requests a second that API and RPC each allow.
const DefaultKeyRate = 200

// keyBurstSeconds is how many seconds' worth of its rate a key may use at once.
const keyBurstSeconds = 10

// The rules that count by address.
var (
	UnknownCodes   = Rule{"unknown_codes", 120, 500 * time.Millisecond, "requests for links that do not exist"}
	LinkPasswords  = Rule{"link_passwords", 10, 6 * time.Second, "wrong passwords"}
	SignIns        = Rule{"sign_ins", 20, 6 * time.Second, "attempts to sign in"}
	Registrations  = Rule{"registrations", 10, 6 * time.Minute, "attempts to register"}
	ResetRequests  = Rule{"reset_requests", 10, 6 * time.Minute, "requests for a reset link"}
	BadCredentials = Rule{"bad_credentials", 60, time.Second, "requests with an invalid key, session or token"}
	// Lookups covers the cheap questions that anyone may ask.
	Lookups = Rule{"lookups", 120, 500 * time.Millisecond, "requests"}
	// Offences counts refusals. An address that runs out of them is banned.
	Offences = Rule{"offences", 100, 6 * time.Second, "refused requests"}
)

// The rules that count by key, session or account.
var (
	API = Rule{"api", DefaultKeyRate * keyBurstSeconds, time.Second / DefaultKeyRate, "requests with this key"}
	RPC = Rule{"rpc", DefaultKeyRate * keyBurstSeconds, time.Second / DefaultKeyRate, "calls with this key"}
	// MailedInvitations keeps an account from sending spam.
	MailedInvitations = Rule{"mailed_invitations", 100, 6 * time.Minute, "invitations by mail"}
	// SignInFailures counts by name and by address. Beyond it a captcha is needed.
	SignInFailures = Rule{"sign_in_failures", 5, 3 * time.Minute, "failed attempts to sign in"}
)

// Address returns the key under which an address is counted.
func Address(addr netip.Addr) string {
	if addr = addr.Unmap(); addr.Is6() {
		return Network(addr).String()
	}
	return addr.String()
}

// Network returns the addresses that are taken for one client: a single IPv4
// address, or an IPv6 /64, since one subscriber is given at least that.
func Network(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64))
	return prefix
}
