package server

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// List is a flag of comma-separated values. Unlike pflag's own it cannot fail,
// so no error quotes a secret.
type List []string

func (l *List) String() string { return strings.Join(*l, ",") }

// Type implements pflag.Value.
func (*List) Type() string { return "list" }

// Set adds the values in text.
func (l *List) Set(text string) error {
	for value := range strings.SplitSeq(Unquote(text), ",") {
		if value = strings.TrimSpace(value); value != "" {
			*l = append(*l, value)
		}
	}
	return nil
}

// byteSize is a flag such as 512KB or 64MB. The units count in powers of 1024.
type byteSize int64

func (*byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	n, unit := int64(*b), 0
	for ; n != 0 && n%1024 == 0 && unit < 4; unit++ {
		n /= 1024
	}
	return strconv.FormatInt(n, 10) + [...]string{"", "KB", "MB", "GB", "TB"}[unit]
}

func (b *byteSize) Set(text string) error {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), "B"), "I")
	shift := 0
	if i := strings.IndexAny(number, "KMGT"); i >= 0 && i == len(number)-1 {
		number, shift = number[:i], 10*(1+strings.IndexByte("KMGT", number[i]))
	}
	n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if err != nil || n < 0 || n > math.MaxInt64>>shift {
		return errors.New("expected a size such as 512KB, 64MB or 2GB")
	}
	*b = byteSize(n << shift)
	return nil
}

// Unquote drops the quotes that a shell needs around a DSN, and that other
// readers of an env file leave in place.
func Unquote(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return value[1 : len(value)-1]
	}
	return value
}

// wholeDays is a flag such as 90d. It has no other unit, because "6m" meant as
// months would delete the log.
type wholeDays time.Duration

const oneDay = wholeDays(24 * time.Hour)

func (*wholeDays) Type() string     { return "days" }
func (d *wholeDays) String() string { return strconv.Itoa(int(*d/oneDay)) + "d" }

func (d *wholeDays) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16)
	if err != nil {
		return errors.New("expected a number of days such as 90d, at most 65535d")
	}
	*d = wholeDays(n) * oneDay
	return nil
}
